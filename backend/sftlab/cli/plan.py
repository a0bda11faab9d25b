"""The command that plans a study."""

import argparse
from pathlib import Path
from typing import Any

from sftlab.cli import options
from sftlab.cli.console import Console, say

_FILES = (
    "plan.json",
    "plan_trials.csv",
    "plan_groups.csv",
    "plan_rates.pdf",
    "plan_groups.pdf",
    "plan_expected.pdf",
)
"""Those that a plan may have."""


def _plan(arguments: argparse.Namespace) -> None:
    from sftlab.api.study_plan import StudyPlan
    from sftlab.planning.planner import duration
    from sftlab.planning.plans import PlanRequest
    from sftlab.report import drawing
    from sftlab.report import plans as planning
    from sftlab.report.exports import folders
    from sftlab.report.text import plans as words
    from sftlab.validation import checked

    possible = [folder / name for name in _FILES] if (folder := arguments.out) else []
    folders.require_room(possible, force=arguments.force)
    request = options.given(arguments, PlanRequest)
    say([words.duration(duration(checked(PlanRequest, request)))])
    with Console() as progress:
        made = StudyPlan.of(request, arguments.pilot, progress).plan
    print("\n".join(made.sentences))
    for table in planning.tables(made).values():
        print(f"\n{table.title}")
        rows = [tuple(column.header for column in table.columns), *table.rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print("\n".join("  ".join(map(str.rjust, row, widths, strict=True)) for row in rows))
    if not folder:
        return
    files = {"plan.json": made.model_dump_json(indent=1).encode()}
    files |= {f"plan_{name}.csv": table.dumps("csv") for name, table in planning.tables(made).items()}
    for name in planning.figures(made):
        files[f"plan_{name}.pdf"] = drawing.draw(planning.figure(made, name), "pdf", drawing.Paper())
    folders.write(
        ((folder / name, data) for name, data in files.items()), stale=possible, force=arguments.force
    )


def _declare(parser: argparse.ArgumentParser) -> None:
    from sftlab.planning.plans import PlanRequest

    options.add(parser, "the study", PlanRequest)
    # These take the place of the options just made, which would take names, one at a time.
    lists = parser.add_argument_group("the sizes to try")
    for name in ("trials", "participants"):
        field = PlanRequest.model_fields[name]
        default = f" Default: {' '.join(map(str, field.default))}." if field.default else ""
        lists.add_argument(
            f"--{name}", nargs="+", type=int, metavar="N", help=f"{field.description}{default}"
        )


def register(commands: Any) -> None:
    text = "say how many trials and participants a study needs"
    parser = commands.add_parser("plan", help=text, description=text, conflict_handler="resolve")
    parser.set_defaults(run=_plan)
    parser.declare = _declare
    text = "a bundle, or a folder that analyze wrote, whose participants are simulated"
    parser.add_argument("--pilot", type=Path, metavar="PATH", help=text)
    text = "a folder for the plan's tables and figures; an earlier plan in it is replaced"
    parser.add_argument("--out", type=Path, metavar="DIR", help=text)
    options.add_force(parser)
