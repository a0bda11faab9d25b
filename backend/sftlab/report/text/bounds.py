"""The bounds other than that of the race-model test, in words."""

from collections.abc import Iterator

from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Result
from sftlab.core.functionals import FUNCTIONALS
from sftlab.report.text import notation as w
from sftlab.report.text import sentences
from sftlab.report.text.references import cite

_SOURCES = {
    "bound_or_upper": "miller1982",
    "bound_no_upper": "miller1982",
    "bound_or_lower": "grice1984",
    "bound_no_lower": "grice1984",
}


def _names(result: Result, found: Finding) -> list[str]:
    tested = "bound_or_upper" if found.key in result.racers else None
    return [name for name in found.violated if name != tested]


def _title(name: str) -> str:
    title = FUNCTIONALS[name].title
    return "the " + (title.replace("Upper", "upper").replace("Lower", "lower"))


def results(result: Result, people: list[Finding]) -> Iterator[str]:
    judged: dict[str, list[tuple[Finding, bool]]] = {}
    for found in people:
        for name in _names(result, found):
            judged.setdefault(name, []).append((found, found.violated[name]))
    kept = []
    for name, own in judged.items():
        if past := [found for found, violated in own if violated]:
            yield f"{w.capital(_title(name))} was violated by {sentences.some(past, len(own))}."
        else:
            kept.append(_title(name))
    if kept:
        yield f"No participant was shown to violate {w.listing(kept, 'or')}."


def method(result: Result) -> Iterator[str]:
    names = dict.fromkeys(name for found in result.findings.participants for name in _names(result, found))
    if names:
        sources = sorted(
            {_SOURCES.get(name, "blaha2015" if "stst" in name else "colonius1994") for name in names}
        )
        yield (
            f"Each participant's distribution function was {'also ' * bool(result.racers)}compared with "
            f"{w.listing(map(_title, names))} {cite(*sources)}."
        )
    if names or any(found.miller is not None for found in result.findings.participants):
        draws = "posterior" if result.posterior else "bootstrap"
        yield (
            f"A participant violated a bound if a {bounds.LEVEL:.0%} simultaneous {draws} band passed it "
            "anywhere."
        )
