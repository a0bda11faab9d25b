"""The tests of resilience and of the conflict contrast, in words."""

from collections.abc import Iterator
from math import isfinite

from sftlab.analysis.records.classical import Statistic
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Result
from sftlab.report.text import notation as w
from sftlab.report.text.references import cite

RESILIENCE, CONFLICT = TESTS = Statistic.z("resilience"), Statistic.z("conflict_contrast")

_WORDS = {
    RESILIENCE: ("Resilience", "below 1", "above 1"),
    CONFLICT: ("The conflict contrast", "negative", "positive"),
}
_MEANINGS = {
    RESILIENCE: "Independent parallel channels that stop at a target predict a resilience of 1.",
    CONFLICT: "Serial or exhaustive processing predicts a negative contrast, coactive processing a positive "
    "one, and a parallel race zero.",
}


def results(result: Result, people: list[Finding], named: bool = True) -> Iterator[str]:
    for statistic, (title, below, above) in _WORDS.items():
        signs = []
        for found in people:
            if (test := result.tests[found.key].tests.get(statistic)) and isfinite(test.p_value):
                side = above if test.value > 0 else below
                shown = test.is_significant(result.classical.levels)
                signs.append((found.subject, f"significantly {side}" if shown else "not significant"))
                value = f", z = {w.number(test.value)}, {w.tested(test.p_value)}"
        if signs:
            yield f"{title} was {w.tally(signs, named)}{value * (len(signs) == 1)}."


def meanings(result: Result) -> Iterator[str]:
    return (text for statistic, text in _MEANINGS.items() if statistic in result.classical.tested)


def method(result: Result) -> Iterator[str]:
    functions = {
        RESILIENCE: f"the resilience function {cite('little2015')}",
        CONFLICT: f"the conflict contrast {cite('little2018')}",
    }
    if own := [text for statistic, text in functions.items() if statistic in result.classical.tested]:
        yield f"Trials with conflicting channels gave {w.listing(own)}, tested by a z {cite('houpt2017')}."
