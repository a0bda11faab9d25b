"""What differs between containers and operating systems, on stand-ins for them."""

import math
import platform

import pytest

from sftlab import parallel
from sftlab.errors import SftlabError
from sftlab.models.stan import toolchain
from sftlab.quota import cpu_quota

V1 = "cpu,cpuacct/cpu.cfs_{}_us".format


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/lab/job", {"lab/cpu.max": "200000 100000", "lab/job/cpu.max": "800000 100000"}, 2),
        ("3:memory:/x\n2:cpu,cpuacct:/docker/x", {V1("quota"): "50000", V1("period"): "100000"}, 0.5),
        ("2:cpu,cpuacct:/", {V1("quota"): "-1", V1("period"): "100000"}, math.inf),
        (None, {}, math.inf),
    ],
)
def test_a_cpu_quota_is_found(tmp_path, membership, files, cores):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path) == cores


def test_half_a_core_counts_as_one(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_quota", lambda: 0.5)
    assert parallel.available_cores() == 1


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def bare(monkeypatch, tmp_path):
    """A system with no programs, and a downloaded toolchain whose `make` reports its SDKROOT."""
    prefix = tmp_path / "cache" / f"cmdstan-{toolchain.CMDSTAN_VERSION}"
    program(prefix / "bin/arm64-apple-darwin20-clang++", "")
    program(prefix / "bin/make", 'echo "headers in $SDKROOT" >&2; exit 1')
    (prefix / "bin/cmdstan").mkdir()
    (prefix / ".complete").touch()
    monkeypatch.setenv("SFTLAB_CACHE_DIR", str(prefix.parent))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("CMDSTAN", "SDKROOT"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "bin"


def test_on_macos_the_compiler_is_told_where_the_headers_are(monkeypatch, bare):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    program(bare / "xcrun", "echo /SDKs/MacOSX.sdk")
    with pytest.raises(SftlabError, match=r"headers in /SDKs/MacOSX\.sdk"):
        toolchain.executable("smooth")


@pytest.mark.parametrize(("system", "remedy"), [("Darwin", "xcode-select --install"), ("Windows", "WSL")])
def test_a_system_that_cannot_compile_is_told_what_to_do(monkeypatch, bare, system, remedy):
    monkeypatch.setattr(platform, "system", lambda: system)
    with pytest.raises(SftlabError, match=f"{remedy}.*--sampler direct"):
        toolchain.executable("smooth")
