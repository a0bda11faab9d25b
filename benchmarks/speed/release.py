"""This checkout's times as ratios to release 1.1.0's: `python -m benchmarks.speed.release [ROUNDS]`.

The two take turns, so that both meet the same machine. It needs the git history, and dots in ../shared/data.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.markdown import table
from benchmarks.speed import inputs, interfaces
from benchmarks.speed.meter import seconds
from tests import harness

RELEASE = "41fcb49"
TASKS = {"tasks": {"OR": "detection", "AND": "conjunction"}}
_VERDICT = "[data-architectures], .provisional .answer, #result .answer"


def _released(folder: Path) -> str:
    """A command that runs the release, with this environment's libraries."""
    archive, command = folder / "release.tar", folder / "sftlab"
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=Path(__file__).parents[2], check=True)
    shutil.unpack_archive(archive, folder / "release")
    backend, python = (shlex.quote(str(each)) for each in (folder / "release" / "backend", sys.executable))
    command.write_text(f'#!/bin/sh\nPYTHONPATH={backend} exec {python} -m sftlab "$@"\n')
    command.chmod(0o755)
    return str(command)


def _command(file: Path, *options: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        harness.sftlab("analyze", file, "--out", out, *options).check_returncode()
        return time.perf_counter() - started


def _first_verdict(file: Path, design: Path) -> float:
    with interfaces.ready_server() as server, interfaces.signed_in(server) as page:
        page.goto("/import")
        started = time.perf_counter()
        interfaces.upload(file, page)
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            page.set_input_files("#design-file", design)
        interfaces.until_shown(page, "#wizard[aria-busy=false]")
        page.get_by_role("button", name="Run the analysis").click()
        interfaces.until_shown(page, _VERDICT)
        return time.perf_counter() - started


def _round(dots: Path, design: Path) -> dict[str, float]:
    options = {
        "--sampler direct": ("--sampler", "direct"),
        "--sampler stan": (),
        "--model none": ("--model", "none"),
    }
    found = {
        f"`analyze {name}`": _command(dots, "--design", str(design), *own) for name, own in options.items()
    }
    return found | {"Upload to the first Bayesian verdict": _first_verdict(dots, design)}


def main(rounds: int = 5) -> None:
    times: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        dots, design = inputs.file("dots", folder), folder / "design.json"
        design.write_text(json.dumps(TASKS))
        commands = _released(folder), harness.SFTLAB
        # The first round compiles each one's models and bytecode, and is not counted.
        for counted in range(rounds + 1):
            for side, command in enumerate(commands):
                with patch.object(harness, "SFTLAB", command):
                    for name, value in _round(dots, design).items():
                        times[name][side].extend([value] if counted else [])
    medians = {name: list(map(median, both)) for name, both in times.items()}
    rows = ([name, seconds(old), seconds(new), f"{new / old:.2f}"] for name, (old, new) in medians.items())
    print(table(["", "1.1.0", "Now", "Ratio"], rows))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
