"""Making a result fit to leave the lab. Every outward form comes through here.

Labs name files after people, and someone who was not analysed may have withdrawn their consent.
"""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, Literal

from sftlab.analysis.remarks import LeftOut
from sftlab.analysis.result import Result
from sftlab.analysis.views.blurring import RUN, BlurredResult
from sftlab.data.dataset import USED, Dataset
from sftlab.data.design import PLACES, Design, Filter, RowTest, Text
from sftlab.data.people import ParticipantTable
from sftlab.data.rows import fold
from sftlab.report.exports.codes import coded, codes, rewritten

Names = Literal["all", "analysed", "none"]
"""Whose names a form gives: everyone's and the files', those of the analysed participants, or only codes."""

WITHHELD = "(withheld)"
_ORDINARY = re.compile(
    r"( (exp|experiment|study|pilot|data|trials|results|session|run|all|final|raw)?\d*[a-c]?)+ "
)
_NO_NOTES = (
    "The notes on reading the files are left out, since they can quote trials and name files or people."
)
_SMOOTHED = (
    f"This link gives no single trials, so response times are smoothed over runs of {RUN}. Curves, bounds, "
    "D+ and D− and components can differ a little from the lab's. Verdicts and classical tests are the same."
)


def _words(text: str) -> str:
    """Text in which a name is found only whole, whatever its case and punctuation."""
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _numbered(noun: str, names: Iterable[str]) -> dict[str, str]:
    return {name: f"({noun} {number})" for number, name in enumerate(dict.fromkeys(names), 1)}


def _withheld(test: RowTest) -> RowTest:
    return RowTest(column=test.column, values=[WITHHELD])


class _Names:
    """What one dataset knows about files and about people who are not in its trials."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.design = dataset, dataset.design
        self.excluded = self._absent("subject")

    def _absent(self, column: str) -> list[str]:
        present = set(self.dataset.trials[column].unique())
        return [name for name in self.dataset.ledger[column].unique() if name and name not in present]

    @cached_property
    def _secrets(self) -> set[str]:
        cleaning, participant = self.design.cleaning, self.design.participant
        files = (*(source.name for source in self.dataset.sources), *cleaning.exclude_files)
        renamed = [old for old, new in participant.values.items() if old != new] if participant else []
        people = (
            *self.excluded,
            *cleaning.exclude_participants,
            *renamed,
            *self.dataset.people.idle,
            *codes(self.dataset),
        )
        return set(map(_words, (*(PurePosixPath(name).stem for name in files), *people))) - {_words("")}

    def are_in(self, text: str, unless: re.Pattern[str] | None = None) -> bool:
        words = _words(text)
        return any(secret in words and not (unless and unless.fullmatch(secret)) for secret in self._secrets)

    def _reads_names(self, columns: Iterable[str]) -> bool:
        people = self.design.participant.columns if self.design.participant else []
        return bool(set(map(fold, columns)) & set(map(fold, (*PLACES, *people))))

    def _reasons_of(self, rule: Filter) -> set[str]:
        """Those under which the ledger counts what a filter removed."""
        reasons = set(self.dataset.ledger["reason"]) - {USED}
        if rule.reason:
            return reasons & {rule.reason}
        return {reason for reason in reasons if all(str(test) in reason for test in rule.where)}

    def _identifies(self, rule: Filter) -> bool:
        """A filter that touches only excluded people may pick them by any column, such as an address."""
        ledger = self.dataset.ledger
        touched = set(ledger.loc[ledger["reason"].isin(self._reasons_of(rule)), "subject"])
        return (
            self._reads_names(test.column for test in rule.where)
            or (bool(touched) and touched <= set(self.excluded))
            or self.are_in(rule.reason or "")
            or any(self.are_in(v) and not v.isdigit() for test in rule.where for v in test.values)
        )

    @cached_property
    def _filters(self) -> dict[int, str]:
        """The new reason of each filter that may not be shown, by its place."""
        filters = enumerate(self.design.cleaning.filters)
        return {i: f"filter {i + 1}, details withheld" for i, rule in filters if self._identifies(rule)}

    @cached_property
    def _conditions(self) -> dict[str, str]:
        """Conditions that were removed whole, if they are named after files."""
        condition = self.design.condition
        named = condition and self._reads_names(condition.columns)
        return _numbered("excluded", self._absent("condition") if named else ())

    def _part[Part: Text](self, part: Part) -> Part:
        """A table of values repeats the text that it reads, and a pattern may spell some of it out."""
        if not self._reads_names(part.columns):
            return part
        literal = re.findall(r"[^\W_]{2,}", re.sub(r"\\.", " ", part.pattern or "").casefold())
        spelt = any(word in secret for word in literal for secret in self._secrets)
        kept = part.model_dump(exclude={"values"})
        return type(part)(**kept | {"pattern": WITHHELD if spelt else part.pattern})

    def _of_shown_conditions(self, declared: Mapping[str, object]) -> dict[str, object]:
        return {name: value for name, value in declared.items() if name not in self._conditions}

    def _sheet(self, name: str) -> str:
        return WITHHELD if self.are_in(name) else name

    def _design(self) -> Design:
        design, cleaning = self.design, self.design.cleaning
        filters = list(cleaning.filters)
        for i, reason in self._filters.items():
            where = list(map(_withheld, filters[i].where))
            filters[i] = filters[i].model_copy(update={"where": where, "reason": reason})
        codes = [_withheld(t) if self._reads_names([t.column]) else t for t in cleaning.timeouts.codes]
        removals = {
            "exclude_files": [WITHHELD] * len(cleaning.exclude_files),
            "exclude_participants": [WITHHELD] * len(cleaning.exclude_participants),
            "filters": filters,
            "timeouts": cleaning.timeouts.model_copy(update={"codes": codes}),
        }
        parts = {name: self._part(part) for name, part in design if isinstance(part, Text)} | {
            "channels": list(map(self._part, design.channels)),
            "layout": design.layout.model_copy(
                update={"sheets": list(map(self._sheet, design.layout.sheets))}
            ),
            "rules": self._of_shown_conditions(design.rules),
            "tasks": self._of_shown_conditions(design.tasks),
            "factors": {name: self._of_shown_conditions(own) for name, own in design.factors.items()},
            "cleaning": cleaning.model_copy(update=removals),
        }
        return design.model_copy(update=parts)

    def _table(self) -> ParticipantTable | None:
        """Only what is known to be allowed: the rows of those who were analysed, under the trials' names."""
        if not (table := self.dataset.participant_table):
            return None
        rows = table.rows_of(self.dataset.subjects)
        others = len(table.names) - len(rows)
        return ParticipantTable(
            names=[*rows, *[""] * others],
            unused=table.unused,
            **{
                kind: {
                    name: [*map(own.__getitem__, rows.values()), *[None] * others]
                    for name, own in getattr(table, kind).items()
                }
                for kind in ("factors", "covariates")
            },
        )

    def removed(self) -> Dataset:
        """Counts and checksums stay. Doing this twice changes nothing more."""
        dataset, filters = self.dataset, self.design.cleaning.filters
        renamed = {
            "subject": _numbered("excluded", self.excluded),
            "condition": self._conditions,
            "reason": {old: new for i, new in self._filters.items() for old in self._reasons_of(filters[i])},
        }
        return dataset.with_same_trials(
            design=self._design(),
            sources=tuple(replace(each, name=f"(file {i})") for i, each in enumerate(dataset.sources, 1)),
            ledger=dataset.ledger.replace({column: new for column, new in renamed.items() if new}),
            # Any reader or check may write a note, so none can be trusted to hold no name.
            notes=(_NO_NOTES,) if dataset.notes else (),
            rows=None,
            participant_table=self._table(),
        )


def gives_away(text: str, dataset: Dataset) -> bool:
    """Whether some words name an input file or a person who is withheld. A number or "Study 2" names
    nobody."""
    return _Names(dataset).are_in(text, unless=_ORDINARY)


def without_names(result: Result) -> Result:
    """Without the names of files and of people who were not analysed."""
    return replace(result, dataset=_Names(result.dataset).removed())


def _unnamed(record: object) -> object:
    """Who lacks a value in the table, or is alone in having one, is a value of theirs too."""
    if isinstance(record, LeftOut) and record.why in ("not_in_table", "alone_in_level"):
        return record.model_copy(update={"subjects": [""] * len(record.subjects)})
    return record


def anonymous(result: Result, cache: Mapping[Hashable, Any] | None = None) -> Result:
    """For a link or a report: also with codes for names from files, and the table's values only as groups.

    `cache` has what was computed for these participants, which is kept if their names are.
    """
    names, result = codes(result.dataset), without_names(result)
    result = coded(result, names) if names else result
    findings = result.findings.model_copy(
        update={"contrasts": rewritten(result.findings.contrasts, _unnamed)}
    )
    result = replace(result, findings=findings, study=rewritten(result.study, _unnamed), shows_table=False)
    result.cache.update({} if names else cache or {})
    return result


def redacted(result: Result, *, trials: bool, names: Names) -> Result:
    """`trials` says whether single ones may stay."""
    result = (
        anonymous(result) if names == "none" else without_names(result) if names == "analysed" else result
    )
    if trials:
        return result
    # A note may also quote an RT.
    notes = (_NO_NOTES, _SMOOTHED) if result.dataset.notes else (_SMOOTHED,)
    return BlurredResult.of(replace(result, dataset=replace(result.dataset, notes=notes)))
