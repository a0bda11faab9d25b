"""Methods and results text for a manuscript, with its references."""

import re
from dataclasses import dataclass
from typing import Literal

from sftlab.analysis.result import Result
from sftlab.report import markup
from sftlab.report.text import methods, results
from sftlab.report.text.references import Reference, cited_in
from sftlab.report.text.remarks import said

Format = Literal["txt", "html", "tex", "bib"]

MEDIA_TYPES: dict[Format, str] = {
    "txt": "text/plain; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "tex": "application/x-tex",
    "bib": "application/x-bibtex",
}


@dataclass(frozen=True)
class Manuscript:
    """`sections` hold paragraphs of plain text under their headings."""

    sections: dict[str, list[str]]
    references: dict[str, Reference]

    def plain(self) -> str:
        sections = self.sections | {"References": ["".join(each.parts) for each in self.references.values()]}
        return (
            "\n\n".join(part for heading, paragraphs in sections.items() for part in (heading, *paragraphs))
            + "\n"
        )

    def html(self) -> str:
        return markup.render("result/manuscript.html", manuscript=self)

    def latex(self) -> str:
        """Citations become natbib commands with the keys of `bibtex`."""
        parts = [r"% Needs \usepackage{natbib} and \usepackage[T1]{fontenc}"]
        for heading, paragraphs in self.sections.items():
            parts += [rf"\subsection*{{{heading}}}", *map(markup.latex_prose, paragraphs)]
        text = "\n\n".join(parts) + "\n"
        for key, reference in self.references.items():
            narrative = re.escape(markup.latex(reference.citation).replace(", ", " ("))
            text = re.sub(narrative + r"(?:, ([^)]*))?\)", rf"\\citet[\1]{{{key}}}", text)
            text = text.replace(markup.latex(reference.citation), rf"\citealp{{{key}}}")
        return text

    def bibtex(self) -> str:
        return "\n".join(reference.bibtex(key) for key, reference in self.references.items())

    def dumps(self, file_format: Format) -> bytes:
        if file_format == "html":
            return markup.document("Methods and results", self.html()).encode()
        return {"txt": self.plain, "tex": self.latex, "bib": self.bibtex}[file_format]().encode()


def file_name(file_format: Format) -> str:
    return "references.bib" if file_format == "bib" else f"methods.{file_format}"


def manuscript(result: Result) -> Manuscript:
    sections = {
        "Warnings": said(result.findings.cautions),
        "Method": methods.paragraphs(result),
        "Results": results.paragraphs(result),
    }
    references = cited_in(" ".join(sections["Method"]))
    return Manuscript({heading: text for heading, text in sections.items() if text}, references)
