"""report.html: the result page with its parts, scripts and Plotly inside one file."""

import json
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Result
from sftlab.assets import FRONTEND, import_map
from sftlab.core.functionals import CELL_FUNCTIONS
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.report import figures, tables
from sftlab.report.drawing import interactive
from sftlab.report.drawing.figure import Figure
from sftlab.report.figures.recipes import CAPACITY, JUDGED, USUAL
from sftlab.report.page.result_page import ResultPage
from sftlab.report.tables.table import Table
from sftlab.report.view import TableView, View

_ESSENTIAL = frozenset(
    {"sic", CAPACITY, "influence", "hazard", "mean_rt", "race_model", *figures.drawings.OF_GROUP}
)
EMBEDDED = _ESSENTIAL | {"survivor", "accuracy", "capacity_by_salience", *(set(USUAL) - set(CELL_FUNCTIONS))}
"""Every analysis writes this file, so it holds the figures that cost little beyond `curves.csv`."""

MAX_IN_FULL = 100
"""With more pairs of participant and condition than this, a browser would be slow to open all of those."""

_STYLES = ("site.css", "result.css")


@dataclass
class _Report(ResultPage):
    """A page that keeps whatever its templates give an address to."""

    parts: dict[str, Any] = field(default_factory=dict)
    _split: dict[str, dict[Key, Table]] = field(default_factory=dict)
    _judged: dict[tuple[str, str], Figure] = field(default_factory=dict)
    offline = True

    @property
    def _embedded(self) -> frozenset[str]:
        return EMBEDDED if len(self.people) <= MAX_IN_FULL else _ESSENTIAL

    def figure(self, name: str, view: View) -> Figure:
        """A participant's tile and their page show the same figures."""
        if name not in (*JUDGED, "race_model"):
            return super().figure(name, view)
        if (key := (name, view.model_dump_json())) not in self._judged:
            self._judged[key] = super().figure(name, view)
        return self._judged[key]

    def _figure(self, name: str, view: View) -> dict[str, Any]:
        try:
            return interactive.for_page(self.figure(name, view))
        except InputError as error:
            return {"error": str(error)}

    def address(self, kind: str, name: str, **query: Any) -> str:
        address = super().address(kind, name, **query)
        if "{" in name or address in self.parts:
            return address
        if kind == "table":
            self.parts[address] = {"html": self.table(name, TableView(**query))}
            return address
        # A bootstrap band costs a hundred times what its curve does.
        view = View(**query, band="none" if self.result.posterior is None else "auto")
        self.parts[address] = self._figure(name, view)
        if name in JUDGED and view.band != "none" and not view.overlay:
            self.parts[f"{address}&band=pointwise"] = self._figure(name, View(**query, band="pointwise"))
        return address

    def choices(self, kind: str, titles: dict[str, str], **query: Any) -> dict[str, str]:
        cheap = [
            name
            for name in titles
            if (name in self._embedded if kind == "plots" else not tables.TABLES[name].from_draws)
        ]
        for name in cheap:
            self.address(kind, name, **query)
        return {name: titles[name] for name in cheap}

    def figures_of(self, found: Finding) -> figures.Catalogue:
        return figures.of_participant(self.result, found.key, among=self._embedded)

    def find_table(self, name: str, view: TableView) -> Table | None:
        if not view.subject:
            return super().find_table(name, view)
        # Built once for everyone, since finding each participant's rows anew would take quadratic time.
        if name not in self._split:
            whole = tables.find(self.result, name, TableView())
            self._split[name] = whole.split() if whole else {}
        return self._split[name].get(Key(view.subject[0], view.condition[0]))


def _static(name: str) -> str:
    return (FRONTEND / "static" / name).read_text(encoding="utf-8")


def report(result: Result, title: str = "") -> bytes:
    page = _Report(result)
    shell = page.shell()
    for number in page.numbers.values() if "participant" in page.tabs else ():
        page.parts[f"participant/{number}?"] = {"html": page.participant(str(number))}
    for name in page.tabs.keys() - {"overview", "participant"}:
        page.parts[f"tab/{name}?"] = {"html": page.tab(name)}
    document = page.render(
        "report",
        title=title,
        shell=shell,
        styles=Markup("\n".join(_static(f"css/{name}") for name in _STYLES)),
        modules=Markup(import_map(lambda name: f"data:text/javascript,{quote(_static(name))}")),
        script=Markup(_static("js/result/offline.js")),
    )
    # With no "<" in it, the data cannot end its element whatever a participant is called.
    parts = json.dumps(page.parts, separators=(",", ":"), sort_keys=True).replace("<", "\\u003c").encode()
    head, _, tail = str(document).encode().rpartition(b"</body>")
    data = (b'<script type="application/json" id="parts">', parts, b"</script>\n")
    return b"".join(
        (head, *data, b"<script>", interactive.library().read_bytes(), b"</script>\n</body>", tail)
    )
