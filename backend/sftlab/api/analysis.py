"""A result as Python users and the command line hold it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import with_table
from sftlab.analysis.result import Result
from sftlab.api.running import run
from sftlab.data.declarations import TableAnswers
from sftlab.data.load import table_from
from sftlab.errors import InputError
from sftlab.models.stan.diagnostics import Diagnostics
from sftlab.progress import Progress, silent
from sftlab.report import drawing, figures, spreadsheets, tables
from sftlab.report.drawing import Paper, interactive
from sftlab.report.exports import bundle, curve_frames, data_frames, files, folders, redaction
from sftlab.report.exports.folders import write_one
from sftlab.report.figures.recipes import MAIN
from sftlab.report.manuscript import write_up
from sftlab.report.page.result_page import ResultPage
from sftlab.report.tables import table
from sftlab.report.text import sentences
from sftlab.report.text.remarks import WordedFindings, worded
from sftlab.report.view import TableView, View
from sftlab.validation import checked

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def _format[Format: str](path: Path | str, known: Collection[Format]) -> Format:
    for file_format in known:
        if Path(path).suffix.lower() == f".{file_format}":
            return file_format
    raise InputError(f"{path} must end in {', '.join('.' + each for each in known)}.")


@dataclass(frozen=True, repr=False)
class Analysis:
    """DataFrames, figures and files of one `result`. Times are in the input's unit.

    Wherever a method takes `**view`, `subject` and `condition` (a name or a list) choose the participants.
    """

    result: Result

    @classmethod
    def load(cls, path: Path | str) -> Analysis:
        path = Path(path) / files.BUNDLE if Path(path).is_dir() else Path(path)
        if not path.is_file():
            raise InputError(f"There is no bundle at {path}.")
        return cls(bundle.loads(path.read_bytes()))

    def __repr__(self) -> str:
        return (
            "\n".join(sentences.summary(self.result)) or "An analysis with no verdicts; see `participants`."
        )

    def _repr_html_(self) -> str:
        return ResultPage(self.result).render("notebook")

    @property
    def participants(self) -> pd.DataFrame:
        """The verdicts, as in `participants.csv`."""
        return data_frames.participants(self.result)

    @property
    def classical(self) -> pd.DataFrame:
        """The classical tests, as in `classical.csv`."""
        return data_frames.classical(self.result.classical)

    @property
    def models(self) -> pd.DataFrame:
        """Each process model's evidence and fit, as in `models.csv`."""
        return data_frames.FURTHER["models"](self.result)

    @property
    def parameters(self) -> pd.DataFrame:
        """Those of the process models, as in `parameters.csv`."""
        return data_frames.FURTHER["parameters"](self.result)

    @property
    def effects(self) -> pd.DataFrame:
        """The group model's, as in `effects.csv`."""
        return data_frames.effects(self.result)

    @property
    def race_model(self) -> pd.DataFrame:
        """The tests of Miller's bound, as in `race_model.csv`."""
        return data_frames.race_model(self.result)

    @property
    def findings(self) -> WordedFindings:
        return worded(self.result)

    @property
    def diagnostics(self) -> Diagnostics | None:
        return self.result.diagnostics

    @property
    def options(self) -> Options:
        return self.result.options

    @property
    def figures(self) -> dict[str, str]:
        """The titles of the figures that these trials support, by name."""
        return {
            name: title
            for titles in figures.catalogue(self.result).values()
            for name, title in titles.items()
        }

    @property
    def tables(self) -> dict[str, str]:
        """The titles of the tables that these trials support, by name."""
        return tables.catalogue(self.result) | tables.of_components(self.result)

    @property
    def text(self) -> str:
        """The method and the results in full, with the references and the tables that they cite."""
        return write_up.supplement(self._outward).plain()

    @property
    def paper(self) -> str:
        """The same in brief, as in `manuscript.docx`."""
        return write_up.paper(self._outward).plain()

    def curves(self, *functions: str, **view: Any) -> pd.DataFrame:
        """The named functions, by default those of `curves.csv`, in its layout."""
        return curve_frames.chosen(self.result, functions, checked(View, view))

    def table(self, name: str, **view: Any) -> pd.DataFrame:
        """One of `tables`, unrounded. `alpha` sets the level of the classical tests."""
        return tables.build(self.result, name, checked(TableView, view)).frame()

    def figure(self, name: str, **view: Any) -> Figure:
        """One of `figures`, for Plotly. `view` may hold overlay, source, band, level, start and end."""
        return interactive.for_notebook(figures.build(self.result, name, checked(View, view)))

    def save(self, folder: Path | str, *, keep_names: bool = False, force: bool = False) -> list[Path]:
        """Write the files of `sftlab analyze`. They give what stays in the lab only with `keep_names`.

        Every `save` replaces what sftlab wrote before, and any other file only with `force`.
        """
        return files.write(self.result, folder, keep_names=keep_names, force=force)

    @cached_property
    def _outward(self) -> Result:
        return redaction.without_names(self.result)

    def _drawn(self, name: str, file_format: drawing.Format, view: dict[str, Any]) -> bytes:
        paper = checked(Paper, {key: value for key, value in view.items() if key in Paper.model_fields})
        shown = checked(View, {key: value for key, value in view.items() if key not in Paper.model_fields})
        return drawing.draw(figures.build(self.result, name, shown), file_format, paper)

    def save_figure(self, name: str, path: Path | str, *, force: bool = False, **view: Any) -> Path:
        """As `figure`, for print; `view` may also hold width, grey and dpi."""
        return write_one(path, self._drawn(name, _format(path, drawing.MEDIA_TYPES), view), force=force)

    def save_table(self, name: str, path: Path | str, *, force: bool = False, **view: Any) -> Path:
        file_format = _format(path, table.MEDIA_TYPES)
        return write_one(
            path, tables.build(self._outward, name, checked(TableView, view)).dumps(file_format), force=force
        )

    def save_curves(self, path: Path | str, *functions: str, force: bool = False, **view: Any) -> Path:
        _format(path, ["csv"])
        return write_one(path, spreadsheets.csv(self.curves(*functions, **view)), force=force)

    def save_text(self, path: Path | str, *, part: write_up.Part | None = None, force: bool = False) -> Path:
        """By default a Word file is the `paper`, and gets the `supplement` beside it."""
        path, file_format = Path(path), _format(path, write_up.MEDIA_TYPES)
        parts = {path: part or ("supplement" if path.stem.endswith("supplement") else None)}
        if file_format == "docx" and not parts[path]:
            parts[
                path.with_stem("supplement" if path.stem == "manuscript" else f"{path.stem}-supplement")
            ] = "supplement"
        folders.write(
            ((name, write_up.dumps(self._outward, file_format, own)) for name, own in parts.items()),
            force=force,
        )
        return path

    def save_manuscript(self, folder: Path | str, *, force: bool = False, **view: Any) -> list[str]:
        """The main figures as PDF, shaped by `view`; every table for Word, LaTeX and Excel; and the text.

        Returns why any figure was left out.
        """
        result, left_out = self._outward, []

        def contents() -> Iterator[tuple[str, bytes]]:
            for file_format in write_up.MEDIA_TYPES:
                yield write_up.file_name(file_format), write_up.dumps(result, file_format)
            yield write_up.file_name("docx", "supplement"), write_up.dumps(result, "docx", "supplement")
            for name in figures.of_anyone(result, figures.RECIPES).get(MAIN, {}):
                try:
                    yield f"figures/{name}.pdf", self._drawn(name, "pdf", view)
                except figures.curves.Unsupported as error:
                    left_out.append(str(error))
            built = tables.every(result)
            for name, each in built.items():
                yield f"tables/{name}.html", each.dumps("html")
                yield f"tables/{name}.tex", each.dumps("tex")
            yield "tables.xlsx", files.workbook(result, built)

        folders.write(((Path(folder, name), data) for name, data in contents()), force=force)
        return left_out

    def with_participant_table(self, table: Path | str | pd.DataFrame | None, **answers: Any) -> Analysis:
        """The same fit, with the group analyses redone over this table's factors and covariates."""
        return Analysis(with_table(self.result, table_from(table, checked(TableAnswers, answers))))

    def rerun(self, *, progress: Progress = silent, **options: Any) -> Analysis:
        """Analyse the same trials again, with the same options but for those given."""
        changed = checked(Options, self.options.model_dump() | options)
        return Analysis(run(self.result.dataset, changed, progress=progress))
