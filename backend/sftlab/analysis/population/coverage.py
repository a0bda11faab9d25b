"""Who is in the test of each term, and what it is adjusted for.

A term is tested on everyone who has the participant table's columns that it needs. It is adjusted for the
other columns if that loses nobody. A column's own terms are also tested the other way, plain or adjusted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from sftlab.analysis.population.layout import Layout, Row, described
from sftlab.analysis.records.study import Term
from sftlab.analysis.remarks import LeftOut, Reason, Remark, Untested
from sftlab.data.people import People

ENOUGH = 0.75
"""A column is adjusted for only if this share of a term's people have it."""


@dataclass(frozen=True)
class Coverage:
    """The layout of each term's `main` test and of its `other` one. `columns` are the table's."""

    main: dict[Term, Layout]
    other: dict[Term, Layout]
    columns: list[str]
    remarks: list[Remark]

    def adjusted_for(self, term: Term, layout: Layout) -> list[str]:
        return [name for name in self.columns if name not in term and (name,) in layout.terms]


def _left_out(subjects: list[str], people: People, tested: Sequence[str]) -> list[Remark]:
    """Each set of people once, with the columns whose tests lack them."""
    found: dict[tuple[Reason, tuple[str, ...]], list[str]] = {}
    for name in tested:
        own = people.only([name])
        known, kept = set(own.known(subjects)), set(described(subjects, own))
        found.setdefault(("not_in_table", tuple(s for s in subjects if s not in known)), []).append(name)
        found.setdefault(("alone_in_level", tuple(s for s in subjects if s in known - kept)), []).append(name)
    return [LeftOut(why=why, subjects=list(gone), columns=own) for (why, gone), own in found.items() if gone]


def coverage(rows: Sequence[Row], people: People) -> Coverage:
    people = people.apart_from(rows[0][1] if rows else ())
    subjects, columns = list(dict.fromkeys(name for name, _ in rows)), people.columns

    @cache
    def layout(own: frozenset[str]) -> Layout:
        return Layout.of(rows, people.only(own))

    main, other, aliased = dict[Term, Layout](), dict[Term, Layout](), list[str]()
    for size in range(4):
        for needed in map(frozenset, combinations(people.factors if size > 1 else columns, size)):
            if size > 1 and not all(
                part in main for part in combinations(sorted(needed, key=columns.index), size - 1)
            ):
                continue
            plain = layout(needed)
            have = {name: len(described(plain.subjects, people.only([name]))) for name in columns}
            adjusted = layout(
                needed | {name for name in columns if have[name] >= ENOUGH * len(plain.subjects)}
            )
            if size == 1 and adjusted.subjects == plain.subjects and tuple(needed) not in adjusted.terms:
                aliased += needed
            for term in plain.terms[1:]:
                if needed <= set(term):
                    both = term in adjusted.terms and adjusted.terms != plain.terms
                    everyone = both and len(adjusted.subjects) == len(plain.subjects)
                    main[term] = adjusted if everyone else plain
                    if both and size == 1:
                        other[term] = plain if everyone else adjusted

    tested = [name for name in columns if (name,) in main]
    wanted = [term for each in dict.fromkeys([layout(frozenset()), *main.values()]) for term in each.wanted]
    pairs = combinations([name for name in people.factors if name in tested], 2)
    lacking = [
        " × ".join(t)
        for t in dict.fromkeys([*((name,) for name in columns), *pairs, *wanted])
        if t and t not in main
    ]
    remarks = _left_out(subjects, people, tested) + [Untested(kind="untested_terms", names=lacking)] * bool(
        lacking
    )
    if aliased := [name for name in aliased if name in tested]:
        remarks.append(Untested(kind="unadjusted_terms", names=aliased))
    return Coverage(dict(sorted(main.items(), key=lambda each: len(each[0]))), other, columns, remarks)
