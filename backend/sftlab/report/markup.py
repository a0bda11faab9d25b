"""Plain text into HTML and LaTeX, in which users' names stay text."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from sftlab.assets import FRONTEND
from sftlab.report.text import notation
from sftlab.report.topics import TOPICS

if TYPE_CHECKING:
    from jinja2 import Environment

_STARRED = re.compile(r"\*([^*]+)\*")
_STATISTIC = re.compile(r"(?<![\w'’-])([pztnNMPCF]|SE|SD)(?= (?:=|<|>|&lt;|&gt;|\\text(?:less|greater))|\()")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row these two would be read as options of the line break before.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "—": "---",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "∞": r"$\infty$",
    }
    # TeX takes some control characters for commands, and stops at the others.
    | dict.fromkeys(map(chr, (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)), " ")
    | {letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "αβημρστφχ"}
    | {"Δ": r"$\Delta$", "²": "$^2$"}
)


def header_parts(header: str) -> list[str]:
    """Upright and italic parts by turns."""
    return _STARRED.split(header)


def prose_parts(text: str) -> list[str]:
    """The same, with the symbols of statistics in italics."""
    return _STATISTIC.split(text)


def latex(text: str) -> str:
    return text.translate(_LATEX)


def latex_header(header: str) -> str:
    return "".join(
        rf"\textit{{{latex(part)}}}" if i % 2 else latex(part) for i, part in enumerate(header_parts(header))
    )


def latex_prose(text: str) -> str:
    """With the symbols of statistics in italics."""
    return _STATISTIC.sub(r"\\textit{\1}", latex(text))


def html_header(header: str) -> Markup:
    return Markup(_STARRED.sub(r"<i>\1</i>", str(escape(header))))


def html_prose(text: str) -> Markup:
    """With the symbols of statistics in italics."""
    return Markup(_STATISTIC.sub(r"<i>\1</i>", str(escape(text))))


def environment(manual: str | None) -> Environment:
    """The frontend's templates, with all text escaped. Their `help` links to the manual at this address.

    What is read with no server behind it has no such address, and gets no link.
    """
    from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(FRONTEND / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Compiling the templates takes as long as writing a report.
        bytecode_cache=FileSystemBytecodeCache(),
    )
    links = templates.get_template("manual/link.html").make_module({"manual": manual, "topics": TOPICS})
    templates.globals["help"] = vars(links)["help"]
    return templates


@cache
def _templates(manual: str | None) -> Environment:
    templates = environment(manual)
    templates.filters |= {"header": html_header, "prose": html_prose, "capital": notation.capital}
    templates.globals["w"] = notation
    return templates


def render(template: str, /, manual: str | None = None, **values: Any) -> Markup:
    return Markup(_templates(manual).get_template(template).render(values))


def document(title: str, body: str) -> str:
    """A page that Word opens, around HTML made here."""
    return render("result/document.html", title=title, body=Markup(body))
