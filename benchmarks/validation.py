"""Measure the methods against known truth and the paper, and write docs/validation.md.

python -m benchmarks.validation                       everything: about two hours on two cores
python -m benchmarks.validation capacity              one part, leaving the rest of the page as it is
python -m benchmarks.validation --scale 0.1 --print   a quick look that writes no page
"""

import argparse
import re
from importlib import import_module
from pathlib import Path

from benchmarks.verdicts import runs
from sftlab import parallel

PAGE = Path(__file__).resolve().parents[1] / "docs" / "validation.md"
PARTS = (
    "architecture",
    "nine_cells",
    "mixtures",
    "disturbed",
    "accumulators",
    "groups",
    "effects",
    "spreads",
    "race",
    "designs",
    "capacity",
    "tasks",
    "guesses",
    "drift",
    "limits",
    "choices",
    "accuracy",
    "labs",
    "dots",
    "planner",
    "samplers",
    "paper",
)
HEAD = """# Validation

This page says how often sftlab is right where the truth is known. [Methods](methods.md) describes what is
being tested.

`python -m benchmarks.validation` measures sftlab's figures here and writes this page. Simulated trials go
through the same reader and pipeline as users' files. The parts on architecture leave out the hazard model,
which that verdict does not use. Settings are the defaults except where a section names others: a task, a
limit, the paper's model or another sampler. The parts on real data need the data sets beside the checkout, in
`../shared/data`.
"""


def _measure(part: str, scale: float, seed: int) -> str:
    if part == "paper":
        return import_module("benchmarks.paper").section()
    runs.fits.clear()
    text = import_module(f"benchmarks.verdicts.{part}").section(scale, seed)
    if runs.fits:
        text += f"\n\nOf these {len(runs.fits):,} participants' fits, {sum(runs.fits):,} converged."
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the number of simulated participants"
    )
    parser.add_argument("--seed", type=int, default=2016)
    parser.add_argument("--print", action="store_true")
    arguments = parser.parse_args()
    parallel.allow_forks()
    for part in arguments.parts or PARTS:
        text = _measure(part, arguments.scale, arguments.seed).strip()
        print(text, flush=True)
        if not arguments.print:
            pieces = re.split(r"<!-- (\w+) -->", PAGE.read_text() if PAGE.exists() else "")
            sections = dict(zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True)) | {part: text}
            PAGE.write_text(
                HEAD + "".join(f"\n<!-- {p} -->\n{sections[p]}\n" for p in PARTS if p in sections)
            )


if __name__ == "__main__":
    main()
