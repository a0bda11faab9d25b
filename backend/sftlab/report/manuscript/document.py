"""A manuscript, and its forms as plain text, HTML and LaTeX."""

import re
from dataclasses import dataclass, field

from sftlab.report import markup
from sftlab.report.drawing.figure import Figure
from sftlab.report.tables.table import Table
from sftlab.report.text.exhibits import Heading
from sftlab.report.text.references import Reference


@dataclass(frozen=True)
class Manuscript:
    """`sections` hold paragraphs of plain text under their headings. The text cites the rest by number, after
    its `prefix`."""

    sections: dict[str, list[str]]
    references: dict[str, Reference]
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    title: str = "Method and Results"
    prefix: str = ""

    def plain(self) -> str:
        sections = self.sections | {"References": ["".join(each.parts) for each in self.references.values()]}
        sections |= {
            f"Table {self.prefix}{n}": [each.plain()] for n, each in enumerate(self.tables.values(), 1)
        }
        return (
            "\n\n".join(part for heading, paragraphs in sections.items() for part in (heading, *paragraphs))
            + "\n"
        )

    def html(self) -> str:
        return markup.render(
            "result/manuscript.html", manuscript=self, is_heading=lambda each: isinstance(each, Heading)
        )

    def latex(self) -> str:
        """Citations become natbib commands with the keys of `bibtex`, and tables' numbers references."""
        parts = [r"% Needs \usepackage{array,booktabs,longtable,natbib} and \usepackage[T1]{fontenc}"]
        for heading, paragraphs in self.sections.items():
            parts.append(rf"\subsection*{{{heading}}}")
            parts += [
                rf"\subsubsection*{{{markup.latex(each)}}}"
                if isinstance(each, Heading)
                else markup.latex_prose(each)
                for each in paragraphs
            ]
        text = "\n\n".join(parts) + "\n"
        for key, reference in self.references.items():
            narrative = re.escape(markup.latex(reference.citation).replace(", ", " ("))
            text = re.sub(narrative + r"(?:, ([^)]*))?\)", rf"\\citet[\1]{{{key}}}", text)
            text = text.replace(markup.latex(reference.citation), rf"\citealp{{{key}}}")
        for number, (name, table) in enumerate(self.tables.items(), 1):
            text = re.sub(rf"\bTable {self.prefix}{number}(?=,| gives)", rf"Table~\\ref{{tab:{name}}}", text)
            text += "\n" + table.latex(f"tab:{name}")
        return text

    def bibtex(self) -> str:
        return "\n".join(reference.bibtex(key) for key, reference in self.references.items())
