"""Command-line options made from the models that declare them."""

import argparse
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin

if TYPE_CHECKING:
    from pydantic import BaseModel

_SEVERAL: dict[str, dict[str, Any]] = {"channel_names": {"action": "store", "nargs": "+"}}
_ALIASES = {"grey": ["--gray"]}


def _kind(annotation: Any) -> dict[str, Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _kind(arguments[0])
    if origin is Literal:
        return {"choices": arguments, "type": str.lower}
    if origin is list:
        return {"action": "append", "metavar": "NAME"}
    if annotation is bool:
        return {"action": "store_true", "default": None}
    return {"type": annotation, "metavar": "N" if annotation is int else "X"}


def add(parser: argparse.ArgumentParser, title: str, *models: type[BaseModel]) -> None:
    """One option for each field, with its description and default."""
    group = parser.add_argument_group(title)
    for name, field in {
        name: field for model in models for name, field in model.model_fields.items()
    }.items():
        default = f" Default: {field.default}." if field.default else ""
        flags = [f"--{name.replace('_', '-')}", *_ALIASES.get(name, ())]
        group.add_argument(
            *flags, help=f"{field.description}{default}", **_kind(field.annotation) | _SEVERAL.get(name, {})
        )


def given(arguments: argparse.Namespace, *models: type[BaseModel]) -> dict[str, Any]:
    """The values of those options that were on the command line."""
    names = {name for model in models for name in model.model_fields}
    return {name: value for name, value in vars(arguments).items() if name in names and value is not None}


class LazyParser(argparse.ArgumentParser):
    """A subcommand may wait with `declare` until it is used, since the models take a second to import."""

    declare: Any = None

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.declare:
            self.declare(self)
        return super().parse_known_args(args, namespace)


def add_folder(parser: argparse.ArgumentParser) -> None:
    """The options of a command that writes a result's files."""
    text = "the folder to write; an earlier result in it is replaced, and no other file"
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help=text)
    text = "keep what stays in the lab, such as the names of files, in the report and the bundle"
    parser.add_argument("--keep-names", action="store_true", help=text)
    add_force(parser)


def add_force(parser: argparse.ArgumentParser) -> None:
    text = "replace a file that sftlab did not write, or that was edited"
    parser.add_argument("--force", action="store_true", help=text)


def add_table(parser: argparse.ArgumentParser, required: bool = False) -> None:
    text = "a row for each participant, with their name; text is a factor, and numbers a covariate"
    parser.add_argument("--participant-table", required=required, type=Path, metavar="FILE", help=text)
