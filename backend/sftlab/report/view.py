"""The part of a result that is asked for, and how its curves are drawn. No choice here refits."""

import unicodedata
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from pydantic import BaseModel, Field, field_validator

from sftlab.analysis.group.classical import at_levels
from sftlab.analysis.records.classical import Levels
from sftlab.analysis.records.curve import Band, Curve, Source
from sftlab.analysis.result import Result
from sftlab.analysis.views.curves import curves_of
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.keys import Key
from sftlab.errors import InputError


def _plain(name: str) -> str:
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "-_" else " " for c in name.replace("−", "-"))
    # 80 bytes, so that two names and the figure's stay within a file name's 255.
    return "_".join("".join(kept).split()).encode()[:80].decode(errors="ignore")


class Selection(BaseModel):
    """Which participants and conditions; by default all."""

    subject: list[str] = Field([], description="Only these participants.")
    condition: list[str] = Field([], description="Only these conditions.")

    @field_validator("subject", "condition", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return [str(names)] if isinstance(names, str | int) else names

    def keys(self, result: Result) -> list[Key]:
        """Condition by condition, in the result's order."""
        if len(self.subject) == len(self.condition) == 1:
            found = result.finding(self.subject[0], self.condition[0])
            return [found.key]
        known = [found.key for found in result.findings.participants]
        subjects, conditions = set(self.subject), set(self.condition)
        keys = [
            key
            for key in known
            if (not subjects or key.subject in subjects) and (not conditions or key.condition in conditions)
        ]
        for place, (noun, asked) in enumerate((("participant", self.subject), ("condition", self.condition))):
            if unknown := set(asked) - {key[place] for key in known}:
                raise InputError(f"This analysis has no {noun} {min(unknown)!r}.")
        if not keys:
            raise InputError("None of these participants took part in these conditions.")
        order = list(dict.fromkeys(condition for _, condition in known))
        return sorted(keys, key=lambda key: order.index(key.condition))

    def file_stem(self, name: str) -> str:
        """A figure's or table's name, then whose it is, in characters that any file system takes."""
        whose = [own[0] for own in (self.subject, self.condition) if len(own) == 1]
        return "_".join(filter(None, map(_plain, [name, *whose])))


class Components(Selection):
    """The choices of a functional PCA."""

    components: int = Field(3, ge=1, le=6, description="Functional PCA: the number of components.")
    align: Literal["median", "mean", "none"] = Field(
        "median", description="Functional PCA: register the curves at each participant's median or mean RT."
    )
    rotate: bool = Field(False, description="Functional PCA: rotate the components.")


class View(Components):
    """The choices that shape a figure."""

    overlay: bool = Field(False, description="One panel for all participants instead of one for each.")
    by: str | None = Field(
        None,
        description="The factor whose levels a figure of the group sets apart, or none; by default the "
        "first.",
    )
    source: Literal["posterior", "empirical"] = Field(
        "posterior", description="Posterior curves, or the classical estimates with bootstrap bands."
    )
    band: Literal["auto", "pointwise", "simultaneous", "none"] = Field(
        "auto",
        description="A band that holds at each time, or at all times at once. By default the figures of the "
        "verdicts, sic and capacity, have the simultaneous one, and all else the pointwise one.",
    )
    predictions: Literal["leading", "none"] = Field(
        "leading",
        description="Whether one participant's SIC has those of the leading process models over it.",
    )
    level: float = Field(0.95, ge=0.5, le=0.99, description="The probability inside the band.")
    hide: list[str] = Field(
        [], max_length=100, description="Leave out the curves that have this name in the legend."
    )
    start: float | None = Field(None, ge=0, le=1e12, description="The first time shown, in the input's unit.")
    end: float | None = Field(None, gt=0, le=1e12, description="The last time shown, in the input's unit.")

    @property
    def kind_of_band(self) -> Band:
        return "simultaneous" if self.band == "simultaneous" else "pointwise"

    def source_of(self, result: Result, function: str) -> Source:
        """Assessment functions and variances have only a classical estimate."""
        return "empirical" if result.posterior is None or function not in FUNCTIONALS else self.source

    def curves(
        self, result: Result, key: Key, source: Source, *functions: str, pooled: bool = False
    ) -> list[Curve]:
        curves = partial(curves_of, result, *key, *functions, source=source, pooled=pooled)
        if self.band != "none":
            return curves(level=self.level, band=self.kind_of_band)
        # The medians are those of the usual curves, which a result remembers.
        usual = curves(level=None if source == "empirical" else 0.95)
        return [replace(curve, lower=None, upper=None) for curve in usual]


Level = Annotated[float | None, Field(gt=0, le=0.5)]


class Significance(BaseModel):
    """The levels at which the classical tests are read."""

    alpha: Level = Field(None, description="The level of the classical tests; by default the analysis's.")
    sic_alpha: Level = Field(None, description="The same for the D+ and D− tests alone.")

    def applied(self, result: Result) -> Result:
        """The result that these levels would have given, so that no table or sentence need know of them."""
        changed = result.options.model_copy(
            update=self.model_dump(include=set(Significance.model_fields), exclude_none=True)
        )
        if changed == result.options:
            return result
        classical = at_levels(result.classical, Levels.of(changed.alpha, changed.sic_alpha))
        return replace(result, options=changed, classical=classical)


class TableView(Significance, Components):
    """The choices that shape a table."""


def names(keys: list[Key]) -> list[str]:
    """The shortest labels that tell these participants and conditions apart."""
    if len({condition for _, condition in keys}) == 1:
        return [subject for subject, _ in keys]
    if len({subject for subject, _ in keys}) == 1:
        return [condition for _, condition in keys]
    return [f"{subject}, {condition}" for subject, condition in keys]


def places(keys: list[Key]) -> dict[Key, tuple[str, str] | None]:
    """Each one's row and column in a grid, if there are several participants and several conditions."""
    crossed = all(len(set(own)) > 1 for own in zip(*keys, strict=True))
    return {key: key if crossed else None for key in keys}
