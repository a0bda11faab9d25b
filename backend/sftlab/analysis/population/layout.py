"""Which terms of a study's factors and covariates its participants can bear, as a design matrix."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, product
from math import prod

import numpy as np

from sftlab.analysis.records.study import Subgroup, Term
from sftlab.analysis.remarks import LeftOut, Reason, Remark
from sftlab.core.cells import Array, Mask
from sftlab.core.classical.anova import coding, contrasts, terms_of
from sftlab.data.conditions import natural
from sftlab.data.people import People

MAX_COLUMNS = 120
SPARE = 2
"""The fewest degrees of freedom that are left for the variation between participants."""

Levels = Mapping[str, str]
Row = tuple[str, Levels]
"""A participant, and the level of each of the experiment's own factors."""


def subgroups(people: People, subjects: Sequence[str]) -> dict[Subgroup, list[str]]:
    """Everyone, then those at each level of each between-participant factor."""
    found = {Subgroup(): list(subjects)}
    for factor, levels in people.factors.items():
        for level in sorted(set(levels.values()), key=natural):
            if own := [name for name in subjects if levels.get(name) == level]:
                found[Subgroup(factor=factor, level=level)] = own
    return found


def left_out(why: Reason, everyone: Sequence[str], kept: Sequence[str] | set[str]) -> list[Remark]:
    kept = set(kept)
    gone = [name for name in dict.fromkeys(everyone) if name not in kept]
    return [LeftOut(why=why, subjects=gone)] if gone else []


def described(subjects: Sequence[str], people: People) -> list[str]:
    """Those with a value in every column of the table, and company at each of their levels."""
    known = people.known(subjects)
    counts = [(column, Counter(column[name] for name in known)) for column in people.factors.values()]
    return [name for name in known if all(count[column[name]] > 1 for column, count in counts)]


@dataclass(frozen=True, eq=False)
class Layout:
    """N `subjects` by C cells, which cross the `within` factors. `place` is each input row's, or None.

    `factors` has each one's levels. `between` has, for the other factors and the covariates, each subject's
    coded values, shape (N, df). A covariate is standardised by the mean and SD in `scales`.
    """

    subjects: list[str]
    factors: dict[str, list[str]]
    within: list[str]
    between: dict[str, Array]
    scales: dict[str, tuple[float, float]]
    place: list[tuple[int, int] | None]

    @classmethod
    def of(cls, rows: Sequence[Row], people: People) -> Layout:
        subjects = described(list(dict.fromkeys(name for name, _ in rows)), people)
        number = {name: i for i, name in enumerate(subjects)}
        kept = [row for row in rows if row[0] in number]
        factors, within, of_person = {}, [], {}
        for factor in kept[0][1] if kept else ():
            factors[factor] = list(dict.fromkeys(levels[factor] for _, levels in kept))
            if len({(name, levels[factor]) for name, levels in kept}) > len(subjects):
                within.append(factor)
            else:
                of_person[factor] = {name: levels[factor] for name, levels in kept}

        for name, column in people.factors.items():
            of_person[name] = column
            factors[name] = sorted({column[subject] for subject in subjects}, key=natural)
        factors = {name: levels for name, levels in factors.items() if len(levels) > 1}
        between = {
            name: coding(len(factors[name]))[[factors[name].index(column[each]) for each in subjects]]
            for name, column in of_person.items()
            if name in factors
        }
        scales = {}
        for name, numbers in people.covariates.items():
            if len(set(values := [numbers[each] for each in subjects])) > 1:
                mean, sd = scales[name] = float(np.mean(values)), float(np.std(values))
                between[name] = (np.array(values)[:, None] - mean) / sd
        cells = {cell: i for i, cell in enumerate(product(*(factors[name] for name in within)))}
        place = [
            (number[name], cells[tuple(levels[each] for each in within)]) if name in number else None
            for name, levels in rows
        ]
        return cls(subjects, factors, within, between, scales, place)

    @property
    def sizes(self) -> list[int]:
        return [len(self.factors[name]) for name in self.within]

    @cached_property
    def of_subjects(self) -> Layout:
        """The part between participants alone."""
        return replace(self, within=[], place=[(i, 0) for i in range(len(self.subjects))])

    def arranged(self, values: Sequence[float] | Array) -> Array:
        """A value for each input row as shape (N, C), with NaN where a subject lacks a cell."""
        found = np.full((len(self.subjects), prod(self.sizes)), np.nan)
        for place, value in zip(self.place, values, strict=True):
            if place:
                found[place] = value
        return found

    def across_cells(self, term: Term) -> Array:
        """Shape (C, df), for the within factors of a term."""
        return contrasts(self.sizes, [i for i, name in enumerate(self.within) if name in term])

    def across_subjects(self, term: Term) -> Array:
        """Shape (N, df), for the rest of it."""
        columns = np.ones((len(self.subjects), 1))
        for name in filter(self.between.__contains__, term):
            columns = (columns[:, :, None] * self.between[name][:, None]).reshape(len(columns), -1)
        return columns

    def _columns(self, term: Term) -> Array:
        both = np.einsum("cw,nb->ncwb", self.across_cells(term), self.across_subjects(term))
        return both.reshape(*both.shape[:2], -1)

    @cached_property
    def wanted(self) -> list[Term]:
        """Factors interact with one another, and covariates only with those that vary within participants."""
        grouping = [name for name in self.between if name in self.factors]
        interactions = [term for order in (2, 3) for term in combinations(grouping, order)]
        of_person: list[Term] = [(), *((name,) for name in self.between), *interactions]
        return sorted((own + other for other in of_person for own in terms_of(self.within)), key=len)

    @cached_property
    def terms(self) -> list[Term]:
        """The grand mean, then each that can be told from the simpler ones with some freedom to spare."""
        present, kept = np.isfinite(self.arranged(np.zeros(len(self.place)))), list[Term]()
        basis = np.empty((present.sum(), 0))
        for term in self.wanted if self.subjects else ():
            if term and not all(part in kept for part in combinations(term, len(term) - 1)):
                continue
            new = self._columns(term)[present]
            left, sizes, _ = np.linalg.svd(new - basis @ (basis.T @ new), full_matrices=False)
            of_person = sum(
                self.across_subjects(t).shape[1] for t in (*kept, term) if not set(t) & set(self.within)
            )
            room = min(len(new) - SPARE, MAX_COLUMNS) - basis.shape[1]
            if new.shape[1] <= room and of_person <= len(self.subjects) - SPARE and sizes.min() > 1e-6:
                basis, kept = np.hstack([basis, left]), [*kept, term]
        return kept

    @cached_property
    def groups(self) -> list[Mask]:
        """Masks of the subjects who share all their levels. Each group has its own spread."""
        codes = [
            self.between[name] for name in self.between if name in self.factors and (name,) in self.terms
        ]
        place = np.unique(np.hstack([self.across_subjects(()), *codes]), axis=0, return_inverse=True)[1]
        return [place == each for each in range(place.max() + 1)]

    @cached_property
    def matrix(self) -> Array:
        """Shape (N, C, P)."""
        return np.concatenate([self._columns(term) for term in self.terms], axis=2)

    def weights(self, codes: Mapping[str, Array], only: Term | None = None) -> Array:
        """Those on the coefficients, shape (P,), at these coded values. The others are at their means."""

        def part(term: Term) -> Array:
            own = [codes.get(name, np.zeros(len(self.factors.get(name, "01")) - 1)) for name in term]
            return reduce(np.kron, [np.ones(1), *own]) * (only in (None, term))

        return np.concatenate([part(term) for term in self.terms])

    def coded(self, levels: Levels) -> dict[str, Array]:
        return {
            name: coding(len(own))[own.index(levels[name])]
            for name, own in self.factors.items()
            if name in levels
        }

    def effects(self, term: Term) -> Iterator[tuple[list[tuple[str, str]], Array]]:
        """The second of two levels less the first, each of several less their mean, or a slope."""

        def of(name: str) -> list[tuple[tuple[str, str] | None, Array]]:
            if name in self.scales:
                return [(None, np.array([1 / self.scales[name][1]]))]
            levels, codes = self.factors[name], coding(len(self.factors[name]))
            if len(levels) == 2:
                return [((levels[1], levels[0]), codes[1] - codes[0])]
            return [((level, ""), code) for level, code in zip(levels, codes, strict=True)]

        for each in product(*map(of, term)):
            labels, codes = zip(*each, strict=True)
            yield list(filter(None, labels)), self.weights(dict(zip(term, codes, strict=True)), term)
