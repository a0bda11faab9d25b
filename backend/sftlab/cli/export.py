"""The commands that start from a finished analysis."""

import argparse
import warnings
from pathlib import Path
from typing import Any

from sftlab.cli import options
from sftlab.cli.console import Console, conclude, say
from sftlab.errors import ConvergenceWarning, InputError


def _export(arguments: argparse.Namespace) -> None:
    from sftlab.api.analysis import Analysis
    from sftlab.report.drawing import Paper
    from sftlab.report.view import TableView, View

    analysis, out, force = Analysis.load(arguments.result), arguments.out, arguments.force
    say(f"WARNING: {warning}" for warning in analysis.findings.warnings)
    if arguments.list:
        for option, titles in (("--figure", analysis.figures), ("--table", analysis.tables)):
            print("\n".join(f"{option} {name:<40} {title}" for name, title in titles.items()))
        return
    if out is None:
        raise InputError("Say where to write with --out, or see what there is with --list.")
    if arguments.figure:
        analysis.save_figure(arguments.figure, out, force=force, **options.given(arguments, View, Paper))
    elif arguments.table:
        analysis.save_table(arguments.table, out, force=force, **options.given(arguments, TableView))
    elif arguments.curves:
        analysis.save_curves(out, *arguments.curves, force=force, **options.given(arguments, View))
    elif arguments.text:
        analysis.save_text(out, part=arguments.part, force=force)
    else:
        say(analysis.save_manuscript(out, force=force, **options.given(arguments, View, Paper)))
    print(f"Wrote {out}.")


def _rerun(arguments: argparse.Namespace) -> int:
    from sftlab.api.analysis import Analysis
    from sftlab.report.exports import files
    from sftlab.report.page import side_by_side

    files.require_room(arguments.out, force=arguments.force)
    old = Analysis.load(arguments.result)
    with Console() as progress, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        new = old.rerun(progress=progress, **({} if arguments.seed is None else {"seed": arguments.seed}))
        new.save(arguments.out, keep_names=arguments.keep_names, force=arguments.force)
    moved = [
        f"{pair.subject} ({pair.condition})"
        for pair in side_by_side.pairs(old.result, new.result)
        if pair.differs
    ]
    print(
        f"Wrote {arguments.out}.",
        f"Verdicts differ for {', '.join(moved)}." if moved else "Every verdict is the same.",
    )
    return conclude(new.result)


def _group(arguments: argparse.Namespace) -> int:
    from sftlab.api.analysis import Analysis
    from sftlab.data.declarations import TableAnswers
    from sftlab.report.exports import files

    files.require_room(arguments.out, force=arguments.force)
    answers = options.given(arguments, TableAnswers)
    analysis = Analysis.load(arguments.result).with_participant_table(arguments.participant_table, **answers)
    say(analysis.result.dataset.table_notes)
    analysis.save(arguments.out, keep_names=arguments.keep_names, force=arguments.force)
    print(f"Wrote {arguments.out}.")
    return conclude(analysis.result)


def _declare(parser: argparse.ArgumentParser) -> None:
    from sftlab.report.drawing import Paper
    from sftlab.report.view import TableView, View

    options.add(parser, "what is shown", View, TableView)
    options.add(parser, "how it is printed", Paper)


def _declare_table(parser: argparse.ArgumentParser) -> None:
    from sftlab.data.declarations import TableAnswers

    options.add(parser, "the table", TableAnswers)


def _command(commands: Any, name: str, text: str) -> options.LazyParser:
    parser = commands.add_parser(name, help=text, description=text)
    parser.add_argument(
        "result", type=Path, metavar="RESULT", help="a bundle, or a folder that `analyze` wrote"
    )
    return parser


def register(commands: Any) -> None:
    parser = _command(commands, "export", "write figures for print, APA tables and methods text")
    parser.set_defaults(run=_export)
    parser.declare = _declare
    text = "a file, whose ending gives the format; with none of the choices below, a folder for the usual set"
    parser.add_argument("--out", type=Path, metavar="PATH", help=text)
    options.add_force(parser)
    text = "of the text; by default the paper in Word, and the supplement in any other format"
    parser.add_argument("--part", choices=("paper", "supplement"), help=text)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--figure", metavar="NAME", help="one figure, as .pdf, .svg, .png or Plotly's .json")
    add("--table", metavar="NAME", help="one table, as .html (for Word), .tex, .csv, .xlsx or .json")
    add(
        "--text",
        action="store_true",
        help="methods and results as .docx, .txt, .html or .tex, or references as .bib",
    )
    add("--curves", nargs="+", metavar="FUNCTION", help="these curves as .csv, such as sic or bound_or_upper")
    add("--list", action="store_true", help="print the names of this result's figures and tables")

    parser = _command(commands, "group", "add a participant table to a finished analysis, with no refit")
    parser.set_defaults(run=_group)
    parser.declare = _declare_table
    options.add_table(parser, required=True)
    options.add_folder(parser)

    parser = _command(
        commands, "rerun", "repeat an analysis from its bundle, with the same trials and settings"
    )
    parser.set_defaults(run=_rerun)
    options.add_folder(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="another seed than the original's")
