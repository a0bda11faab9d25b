"""The commands that analyse and simulate data, with no server, broker or database."""

import argparse
from pathlib import Path
from typing import Any

from sftlab.cli import options
from sftlab.cli.console import Console, conclude, say


def _analyze(arguments: argparse.Namespace) -> int:
    from sftlab.analysis.options import Options
    from sftlab.data.declarations import Declarations
    from sftlab.data.load import read
    from sftlab.report.exports import files
    from sftlab.validation import checked

    chosen = checked(Options, options.given(arguments, Options))
    files.require_room(arguments.out, force=arguments.force)
    further = {"design": arguments.design, "participant_table": arguments.participant_table}
    dataset = read(arguments.files, **further, **options.given(arguments, Declarations))
    say([*dataset.notes, *dataset.table_notes])

    from sftlab.analysis.pipeline import analyze

    arguments.out.mkdir(parents=True, exist_ok=True)
    with Console() as progress:
        result = analyze(dataset, chosen, progress=progress)
        progress("Writing the results", 0.95)
        files.write(result, arguments.out, keep_names=arguments.keep_names, force=arguments.force)
    print(f"Wrote {arguments.out}. Open {arguments.out / 'report.html'} to see the result.")
    return conclude(result)


def _simulate(arguments: argparse.Namespace) -> None:
    from sftlab.planning.simulation import simulate
    from sftlab.report.exports.folders import write_one

    frame = simulate(arguments.systems, arguments.participants, arguments.trials, arguments.seed)
    write_one(arguments.out, frame.to_csv(index=False, float_format="%.6f").encode(), force=arguments.force)


def _prepare(arguments: argparse.Namespace) -> None:
    from sftlab.models.stan import toolchain

    with Console() as progress:
        toolchain.prepare(progress)


def _declare(parser: argparse.ArgumentParser) -> None:
    from sftlab.analysis.options import Options
    from sftlab.data.declarations import Declarations

    options.add(parser, "the trials", Declarations)
    options.add(parser, "the analysis", Options)


def register(commands: Any) -> None:
    text = "analyse trial files and write the results to a folder"
    parser = commands.add_parser("analyze", help=text, description=text)
    parser.set_defaults(run=_analyze)
    parser.declare = _declare
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="trial files, folders or zips")
    options.add_folder(parser)
    add("--design", type=Path, metavar="FILE", help="a design file; the six-column layout needs none")
    options.add_table(parser)

    text = "write simulated trials in the six-column layout"
    parser = commands.add_parser("simulate", help=text, description=text)
    parser.set_defaults(run=_simulate)
    add = parser.add_argument
    add("systems", nargs="+", metavar="SYSTEM", help="such as parallel_or, coactive or study1_model1")
    add("--out", required=True, type=Path, metavar="FILE", help="the CSV file to write")
    add("--participants", type=int, default=1, metavar="N", help="of each system (default: 1)")
    add("--trials", type=int, default=200, metavar="N", help="in each cell (default: 200)")
    add("--seed", type=int, default=1, metavar="N", help="default: 1")
    options.add_force(parser)

    text = "install CmdStan and compile the models now, instead of on first use"
    commands.add_parser("prepare", help=text, description=text).set_defaults(run=_prepare)
