"""Gorilla writes a row for every event on a screen, and hides the participants' public IDs by default."""

import numpy as np

from sftlab.data.design import Cleaning, Filter, RowTest
from sftlab.data.ledger import Ledger
from sftlab.data.mapping.columns import passes
from sftlab.data.rows import Column, Rows

PRIVATE_ID = "Participant Private ID"
BLINDED = ("BLIND", "BLINDED")
_TIMED_OUT = {"Zone Type": "timelimit_screen", "Response Type": "timedOut"}
"""For each of the two task builders, the column that says what a row is, and its word for a timeout."""


def _kind(rows: Rows) -> str | None:
    return next(filter(rows.find, _TIMED_OUT), None) if rows.find(PRIVATE_ID) else None


def _event_tests(rows: Rows) -> list[RowTest]:
    """A row that passes any of these is neither a response nor a trial's timeout."""
    if not (kind := _kind(rows)):
        return []
    answers = [value for value in rows.column(kind).texts if value.lower().startswith("response")]
    if not answers:
        return []
    tests = [RowTest(column=kind, operator="is not", values=[*answers, _TIMED_OUT[kind]])]
    if screen := next(filter(rows.find, ("Screen Name", "Screen", "Screen Number")), None):
        # A fixation or feedback screen ends on a time limit too.
        column = rows.column(screen)
        answered = column.counts(passes(rows, RowTest(column=kind, values=answers))) > 0
        tests.append(
            RowTest(column=screen, operator="is not", values=column.values.filter(answered).to_pylist())
        )
    return tests


def ask_about_export(ledger: Ledger, participant: Column) -> None:
    rows = ledger.rows
    if not rows.find(PRIVATE_ID):
        return
    events = np.zeros(len(rows), bool)
    for test in _event_tests(rows):
        events |= passes(rows, test)
    # A design that has kept only events meant to.
    if (ledger.kept & ~events).any():
        ledger.ask_once(
            events,
            lambda _, named: f"Gorilla logged an event such as a fixation, and not a response, in {named}.",
            f"Remove them with a filter on {_kind(rows)}.",
            setting="cleaning.filters",
        )
        ledger.set_aside(events)
    ledger.ask_once(
        participant.where([name in BLINDED for name in participant.texts]),
        lambda row, named: f"The participant is {participant.at(row)} in {named}: Gorilla has hidden the ID.",
        f"Take the participant from {PRIVATE_ID}.",
        setting="participant",
    )


def without_events(rows: Rows, cleaning: Cleaning) -> Cleaning:
    """The cleaning with what a Gorilla export needs added to it."""
    if not (kind := _kind(rows)):
        return cleaning

    def occurs(test: RowTest) -> bool:
        return bool(rows.find(test.column) and (passes(rows, test) & rows.sound).any())

    filters = [Filter(where=[test], reason="event, not a response") for test in _event_tests(rows)]
    filters.append(Filter(where=[RowTest(column="Attempt", operator=">", values=["1"])], reason="second try"))
    added = [each for each in filters if occurs(each.where[0]) and each not in cleaning.filters]
    late = [RowTest(column=kind, values=[_TIMED_OUT[kind]]), RowTest(column="Timed Out", values=["1"])]
    codes = cleaning.timeouts.codes or list(filter(occurs, late))
    timeouts = cleaning.timeouts.model_copy(update={"codes": codes})
    return cleaning.model_copy(update={"filters": [*cleaning.filters, *added], "timeouts": timeouts})
