"""A table in APA style, and the forms in which it leaves: HTML for Word, LaTeX, CSV and xlsx."""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import pandas as pd
from markupsafe import Markup

from sftlab.analysis.records.estimate import Estimate
from sftlab.core.keys import Key
from sftlab.report import markup, spreadsheets
from sftlab.report.text import notation as w
from sftlab.report.text.names import Names

Format = Literal["html", "tex", "csv", "xlsx", "json"]

MEDIA_TYPES: dict[Format, str] = {
    "html": "text/html; charset=utf-8",
    "tex": "application/x-tex",
    "csv": "text/csv; charset=utf-8",
    "xlsx": spreadsheets.XLSX,
    "json": "application/json",
}
_WRAPPED = r">{\raggedright\arraybackslash}p{0.19\linewidth}"

CRI = "CrI = credible interval."


@dataclass(frozen=True)
class TableColumn:
    """`written` is what a reader sees; `data` holds the unrounded values, under names for a program.

    In `header`, letters between asterisks are in italics. A column with no header is for programs alone.
    """

    header: str
    written: list[str]
    data: dict[str, list[Any]]
    numeric: bool = True

    @property
    def wraps(self) -> bool:
        """A long text runs over several lines, or it would push the numbers off the page."""
        return not self.numeric and any(len(cell) > 20 for cell in self.written)


def _stacked(column: TableColumn) -> str:
    """A heading for LaTeX, on two lines where one would be much wider than the column."""
    first, space, rest = column.header.partition(" ")
    if not space or column.wraps or "*" in rest or len(column.header) < max(map(len, column.written)) + 4:
        return markup.latex_header(column.header)
    side = "r" if column.numeric else "l"
    return rf"\shortstack[{side}]{{{markup.latex_header(first)}\\{markup.latex(rest)}}}"


def text(header: str, name: str, values: Iterable[str | None]) -> TableColumn:
    values = list(values)
    return TableColumn(header, [value or w.MISSING for value in values], {name: values}, numeric=False)


def yes_or_no(header: str, name: str, values: Iterable[bool]) -> TableColumn:
    values = list(values)
    return TableColumn(header, ["yes" if value else "no" for value in values], {name: values}, numeric=False)


def cell_column(names: Names, labels: Iterable[str], header: str = "Display") -> TableColumn:
    """A reader gets the words, and a program the labels."""
    labels = list(labels)
    return TableColumn(header, list(map(names.labelled, labels)), {"cell": labels}, numeric=False)


def numbers(
    header: str, name: str, values: Iterable[Any], write: Callable[[Any], str] | w.Digits = 2
) -> TableColumn:
    """`write` is a number of decimals, or one of the functions in `wording`."""
    values = list(values)
    written = [write(value) if callable(write) else w.number(value, write) for value in values]
    return TableColumn(header, written, {name: values})


def intervals(header: str, name: str, values: Iterable[Estimate | None], digits: w.Digits = 2) -> TableColumn:
    values = list(values)
    limits = {
        f"{name}_{end}": [value and getattr(value, end) for value in values] for end in ("lower", "upper")
    }
    return TableColumn(
        header, [w.interval(value, digits) if value else w.MISSING for value in values], limits
    )


def estimates(
    header: str, name: str, values: Iterable[Estimate | None], digits: w.Digits = 2
) -> list[TableColumn]:
    values = list(values)
    medians = numbers(header, name, [value and value.median for value in values], digits)
    return [medians, intervals("95% CrI", name, values, digits)]


@dataclass(frozen=True)
class Table:
    """With `keys`, each row belongs to a participant and a condition, which `columns` leave out.

    A `spare` table keeps its empty columns for programs alone.
    """

    title: str
    columns: list[TableColumn]
    note: str = ""
    keys: Sequence[Key] = ()
    spare: bool = False

    def __len__(self) -> int:
        return len(self.columns[0].written)

    @property
    def shown(self) -> list[TableColumn]:
        return [
            each for each in self._all if each.header and (not self.spare or set(each.written) != {w.MISSING})
        ]

    @cached_property
    def _all(self) -> list[TableColumn]:
        if not self.keys:
            return self.columns
        subjects, conditions = zip(*self.keys, strict=True)
        return [
            text("Participant", "subject", subjects),
            text("Condition", "condition", conditions),
            *self.columns,
        ]

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.written for column in self.shown), strict=True))

    def split(self) -> dict[Key, Table]:
        """Each participant's own rows, for reading."""
        rows: dict[Key, list[int]] = {}
        for row, key in enumerate(self.keys):
            rows.setdefault(key, []).append(row)
        return {
            key: Table(
                self.title,
                [replace(c, written=[c.written[i] for i in own], data={}) for c in self.columns],
                self.note,
            )
            for key, own in rows.items()
        }

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: values for column in self._all for name, values in column.data.items()})

    def html_rows(self) -> Markup:
        """Made here because a template is too slow for the thousands of cells in a report."""
        starts = [
            '<td align="right"' if c.numeric else "<td" if c.wraps else "<td nowrap" for c in self.shown
        ]
        rows = self.rows()
        lines = []
        for number, row in enumerate(rows, 1):
            rule = ' style="border-bottom:1px solid #000"' if number == len(rows) else ""
            cells = (
                f"{start}{rule}>{html.escape(cell)}</td>" for start, cell in zip(starts, row, strict=True)
            )
            lines.append(f"<tr>{''.join(cells)}</tr>")
        return Markup("".join(lines))

    def html(self) -> str:
        """With its rules and italics in inline styles, which is all that Word keeps of a pasted table."""
        return markup.render("result/apa.html", table=self)

    def plain(self) -> str:
        """In columns, for a fixed-width font."""
        padded = []
        for column in self.shown:
            cells = [column.header.replace("*", ""), *column.written]
            pad, width = str.rjust if column.numeric else str.ljust, max(map(len, cells))
            padded.append([pad(cell, width) for cell in cells])
        lines = ("  ".join(row).rstrip() for row in zip(*padded, strict=True))
        return "\n".join([self.title, *lines, *[f"Note. {self.note}"] * bool(self.note)])

    def latex(self, label: str = "") -> str:
        """A `longtable`, so that many participants run over the page."""
        columns = self.shown
        shape = "".join("r" if c.numeric else _WRAPPED if c.wraps else "l" for c in columns)
        head = " & ".join(map(_stacked, columns))
        lines = [
            r"% Needs \usepackage{array,booktabs,longtable} and \usepackage[T1]{fontenc}",
            r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{shape}}}",
            rf"\caption{{{markup.latex(self.title)}}}" + rf"\label{{{label}}}" * bool(label) + r"\\",
            rf"\toprule {head} \\ \midrule\endfirsthead",
            rf"\toprule {head} \\ \midrule\endhead",
            r"\bottomrule\endfoot",
            *(" & ".join(map(markup.latex, row)) + r" \\" for row in self.rows()),
            r"\end{longtable}",
            *([rf"\noindent\textit{{Note.}} {markup.latex(self.note)}\par"] if self.note else []),
            r"\endgroup",
        ]
        return "\n".join(lines) + "\n"

    def dumps(self, file_format: Format) -> bytes:
        if file_format == "html":
            return markup.document(self.title, self.html()).encode()
        if file_format == "tex":
            return self.latex().encode()
        if file_format == "json":
            return self.frame().to_json(orient="records", double_precision=15).encode()
        return (
            spreadsheets.csv(self.frame())
            if file_format == "csv"
            else spreadsheets.xlsx({"table": self.frame()})
        )
