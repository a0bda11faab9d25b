"""How numbers and names are written. Text and tables both go through here, so they cannot disagree."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sftlab.analysis.records.classical import Levels
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import Subgroup
from sftlab.core.architectures import ARCHITECTURES as _ARCHITECTURES
from sftlab.core.classical.anova import FTest
from sftlab.wording import counted as counted
from sftlab.wording import listing as listing

MISSING = "—"
MAX_NAMED = 10
"""More participants than this are counted, and not named."""

ARCHITECTURES: dict[str, str] = {
    name: name.replace("_or", " OR").replace("_and", " AND") for name in _ARCHITECTURES
}
CANDIDATES = ARCHITECTURES | {"mixture": "serial-parallel mixture"}
STOPPING = {"self_terminating": "self-terminating", "exhaustive": "exhaustive"}
FAMILIES = {"flexible": "flexible", "lba": "LBA", "wald": "Wald"}
INFLUENCE = {"supported": "supported", "not_contradicted": "not contradicted", "violated": "violated"}
RULES = {"or": "OR", "and": "AND", "stst": "single-target self-terminating"}
COEFFICIENTS = {"c_or": "OR", "c_and": "AND", "c_no": "“no” side", "c_stst": "STST", "c_id": "identification"}


class Places(NamedTuple):
    """The decimals that a value is written with, after it is multiplied by `scale`."""

    digits: int
    scale: float = 1


Digits = int | Places


def number(value: float | None, digits: Digits = 2) -> str:
    """With a true minus sign, which a value that rounds to zero does not get."""
    digits, scale = digits if isinstance(digits, Places) else Places(digits)
    if value is None or math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{value * scale:z,.{digits}f}".replace("-", "−")


def count(value: float) -> str:
    return number(value, 0)


def in_ms(unit: str, digits: int = 0) -> Places:
    """A reader gets every time in milliseconds, whatever the `unit` of the data."""
    return Places(digits, 1 if unit == "ms" else 1000)


_LEVELS = (0.01, 0.05, 0.8, 0.95)
"""Those at which a verdict or a test changes."""


def share(value: float | None, digits: int = 2) -> str:
    """A number that cannot exceed 1, which APA style writes with no leading zero."""
    return number(value, digits).replace("0.", ".", 1)


def probability(value: float | None, digits: int = 2) -> str:
    """Never rounded to the certainty of 0 or 1, nor up to a level that it fails to reach."""
    step = 10.0**-digits
    if value is not None and value < step:
        return f"< {share(step, digits)}"
    if value is not None and value > 1 - step:
        return f"> {share(1 - step, digits)}"
    while (
        value is not None and digits < 6 and any(value < level <= round(value, digits) for level in _LEVELS)
    ):
        digits += 1
    return share(value, digits)


def p_value(value: float | None) -> str:
    return probability(value, 3)


def alpha(level: float) -> str:
    return f"α = {f'{level:.12f}'.strip('0')}"


def levels(found: Levels) -> str:
    return alpha(found.alpha) + (f" ({alpha(found.sic)} for D+ and D−)" if found.sic != found.alpha else "")


def equals(written: str) -> str:
    """`= .04`, or `< .001` as it stands."""
    return written if written[0] in "<>" else f"= {written}"


def interval(estimate: Estimate, digits: Digits = 2) -> str:
    return f"[{number(estimate.lower, digits)}, {number(estimate.upper, digits)}]"


def estimate(value: Estimate, digits: Digits = 2, unit: str = "") -> str:
    return f"{number(value.median, digits)}{unit and ' ' + unit}, 95% CrI {interval(value, digits)}"


def time(value: Estimate, unit: str) -> str:
    return estimate(value, in_ms(unit), "ms")


def architectures(names: Iterable[str], word: str = "and") -> str:
    return listing((CANDIDATES[name] for name in names), word)


def model(name: str) -> str:
    """A process model, such as "serial AND, self-terminating"."""
    kind, *rest = name.split("_", 2)
    return " ".join([kind, *map(str.upper, rest[:1])]) + "".join(
        f", {STOPPING.get(each, each)}" for each in rest[1:]
    )


def capital(text: str) -> str:
    first = len(text) - len(text.lstrip("“")) + 1
    return text[:first].upper() + text[first:]


def tally(people: Iterable[tuple[str, str]], named: bool = False) -> str:
    """Such as "limited for 8 of 9 participants and inconclusive for 1", from each one's name and label."""
    by_label: dict[str, list[str]] = {}
    for name, label in people:
        by_label.setdefault(label, []).append(name)
    total = sum(map(len, by_label.values()))
    if len(by_label) == 1:
        whom = {1: "the one participant", 2: "both participants"}.get(total, f"all {total} participants")
        return f"{next(iter(by_label))} for {whom}"
    return listing(
        f"{label} for {len(names)}"
        + f" of {total} participants" * (not place)
        + f" ({listing(names)})" * (named and len(names) <= MAX_NAMED)
        for place, (label, names) in enumerate(sorted(by_label.items(), key=lambda each: -len(each[1])))
    )


def conditions(names: list[str], among: Collection[str]) -> str:
    if len(names) == len(among) > 1:
        return "both conditions" if len(names) == 2 else f"all {len(names)} conditions"
    separated = "; ".join(names) if any("," in name for name in names) else listing(names)
    return f"condition{'s' * (len(names) > 1)} {separated}"


def tested(value: float | None) -> str:
    return f"p {equals(p_value(value))}"


def df(value: float) -> str:
    """Whole, unless it has been corrected."""
    return f"{value:.0f}" if abs(value - round(value)) < 1e-6 else f"{value:.2f}"


def f_test(test: FTest) -> str:
    size = f"ηp² = {share(test.partial_eta_squared)}"
    return f"F({df(test.df)}, {df(test.error_df)}) = {number(test.f)}, {tested(test.p_value)}, {size}"


def term(names: Iterable[str]) -> str:
    return " × ".join(names)


def digits_for(value: Estimate, scale: float = 1) -> Places:
    """Enough for two digits of the interval's width, since a slope may be of any size."""
    width = (value.upper - value.lower) * scale
    return Places(min(max(1 - math.floor(math.log10(width)), 0), 10) if 0 < width < math.inf else 2, scale)


def level(factor: str, name: str) -> str:
    """A level stands alone if it is a word."""
    is_word = len(name) > 2 and name[:2].isalpha() and name.casefold() not in ("yes", "true", "false")
    return name if is_word and factor != "Condition" else f"{factor.replace('Condition', 'condition')} {name}"


def subgroup(found: Subgroup) -> str:
    return f"{found.factor} {found.level}" if found.factor else "all"
