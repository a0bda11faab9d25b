"""CmdStan, a C++ compiler and Redis: installed on first use, and the Stan programs compiled once."""

import asyncio
import hashlib
import logging
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from sftlab.assets import STAN
from sftlab.errors import SftlabError
from sftlab.progress import Progress, silent

PROGRAMS = sorted((path.stem for path in STAN.glob("*.stan")), reverse=True)
"""Every program in `stan/`, in an order that compiles the default model's before the paper's."""

FIRST_USE = "(first use only)"
"""How each stage of the setup ends."""
CMDSTAN_VERSION = "2.39.0"

_WITHOUT_STAN = "The direct sampler (--sampler direct) needs no compiler."

log = logging.getLogger(__name__)


def _cache_path() -> Path:
    return Path(os.environ.get("SFTLAB_CACHE_DIR") or user_cache_path("sftlab")).absolute()


def cache_folder() -> Path:
    folder = _cache_path()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def _once(folder: Path) -> Iterator[bool]:
    """Whether `folder` still has to be made. One process makes it while others wait, and only a finished
    one is marked, so that an interrupted attempt starts again."""
    done = folder / ".complete"
    if done.exists():
        yield False
        return
    with FileLock(folder.with_name(folder.name + ".lock")):
        needed = not done.exists()
        if needed:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        yield needed
        done.touch()


def _install(name: str, spec: str, progress: Progress) -> Path:
    prefix = cache_folder() / name
    with _once(prefix) as needed:
        if needed:
            import rattler

            async def install() -> None:
                machine = rattler.VirtualPackage.detect()
                records = await rattler.solve(["conda-forge"], [spec], virtual_packages=machine)
                with tempfile.TemporaryDirectory(dir=cache_folder()) as downloads:
                    await rattler.install(records, prefix, Path(downloads), show_progress=sys.stderr.isatty())

            progress(f"Installing {name} {FIRST_USE}", 0)
            log.info("Installing %s into %s", name, prefix)
            try:
                asyncio.run(install())
            except Exception as error:
                raise SftlabError(
                    f"Could not install {name} from conda-forge: {error}\nCheck the network and try again."
                ) from error
    return prefix


def redis_server(progress: Progress = silent) -> str:
    """The path of a Redis server: the one on PATH, or a private copy."""
    return shutil.which("redis-server") or str(
        _install("redis", "redis-server", progress) / "bin/redis-server"
    )


def _system_headers() -> dict[str, str]:
    """What conda-forge's compiler needs from this system.

    On macOS only its activation script would find it.
    """
    if platform.system() == "Windows":
        raise SftlabError(f"On Windows, Stan can be set up only under WSL. {_WITHOUT_STAN}")
    if platform.system() != "Darwin" or os.environ.get("SDKROOT"):
        return {}
    try:
        found = subprocess.run(["xcrun", "--show-sdk-path"], capture_output=True, text=True, check=True)
    except OSError, subprocess.CalledProcessError:
        raise SftlabError(
            "Stan needs Apple's command line tools. Install them with `xcode-select --install`, and try "
            f"again. {_WITHOUT_STAN}"
        ) from None
    return {"SDKROOT": found.stdout.strip()}


def _build_environment(progress: Progress) -> dict[str, str]:
    if os.environ.get("CMDSTAN"):
        return dict(os.environ)
    headers = _system_headers()
    prefix = _install(f"cmdstan-{CMDSTAN_VERSION}", f"cmdstan={CMDSTAN_VERSION}", progress)
    # Without CXX, make would pick the system's compiler, which need not match these libraries.
    compiler = next(path for name in ("*-g++", "*-clang++") for path in sorted(prefix.glob(f"bin/{name}")))
    return os.environ | {
        "CMDSTAN": str(prefix / "bin/cmdstan"),
        "CONDA_PREFIX": str(prefix),
        "CXX": str(compiler),
        **headers,
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}",
    }


@cache
def _build_folder(program: str, cache: Path, cmdstan: str) -> Path:
    sources = [STAN / f"{program}.stan", *sorted(STAN.glob("*.stanfunctions"))]
    key = repr(([path.read_text("utf-8") for path in sources], cmdstan))
    return cache / f"{Path(program).name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def _folder_of(program: str) -> Path:
    return _build_folder(program, _cache_path(), os.environ.get("CMDSTAN") or CMDSTAN_VERSION)


def cmdstan_version() -> str:
    if own := os.environ.get("CMDSTAN"):
        stanc = subprocess.run(
            [Path(own, "bin/stanc"), "--version"], capture_output=True, text=True, check=True
        )
        return stanc.stdout.split()[1].removeprefix("v")
    return CMDSTAN_VERSION


def is_compiled(program: str) -> bool:
    return (_folder_of(program) / ".complete").exists()


def executable(program: str, progress: Progress = silent) -> Path:
    """The compiled `stan/<program>.stan`, kept in the cache by its source and the CmdStan version.

    A benchmark names a program of its own by its absolute path, without the suffix.
    """
    folder, name = _folder_of(program), Path(program).name
    if not is_compiled(program):
        if any(character.isspace() for character in str(folder)):
            raise SftlabError(
                f"Stan cannot compile in {folder}. Set SFTLAB_CACHE_DIR to a path with no space."
            )
        progress(f"Setting up Stan {FIRST_USE}", 0)
        environment = _build_environment(progress)
        progress(f"Compiling the {program} model {FIRST_USE}", 0)
        # Builds share object files inside CmdStan, so they take turns.
        with FileLock(cache_folder() / "make.lock"), _once(folder) as needed:
            if needed:
                log.info("Compiling the %s model", program)
                shutil.copytree(STAN, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
                shutil.copyfile(STAN / f"{program}.stan", folder / f"{name}.stan")
                flags = f"STANCFLAGS=--O1 --include-paths={folder}"
                command = ["make", flags, "PRECOMPILED_HEADERS=false", str(folder / name)]
                # cmdstanpy's own compile step changes the working directory of every thread.
                built = subprocess.run(
                    command, cwd=environment["CMDSTAN"], env=environment, capture_output=True, text=True
                )
                if built.returncode:
                    raise SftlabError(f"The {program} model did not compile:\n{built.stderr[-2000:]}")
    return folder / name


def prepare(progress: Progress = silent) -> None:
    """Install and compile everything that a Bayesian analysis needs."""
    for program in PROGRAMS:
        executable(program, progress)
