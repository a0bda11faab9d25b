"""What a command says while it works. It all goes to standard error."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sftlab.analysis.result import Result

UNCONVERGED = 3


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def conclude(result: Result) -> int:
    """Say the warnings, and give the exit status."""
    from sftlab.report.text.remarks import said

    say(f"WARNING: {warning}" for warning in said(result.findings.cautions))
    return UNCONVERGED if result.diagnostics and not result.diagnostics.converged else 0


class Console:
    """Progress as a line for each stage, with a running percentage on a terminal."""

    def __init__(self) -> None:
        self._stage = ""

    def __call__(self, stage: str, share: float) -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{stage} {share:.0%}", end="\r", file=sys.stderr, flush=True)
        elif stage != self._stage:
            say([stage])
        self._stage = stage

    def __enter__(self) -> Console:
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)
