"""Names of cells, such as A, V and AV, that say which targets a trial has."""

import re
from collections.abc import Sequence
from itertools import permutations

_BOTH = r"both|redundant|double|dual|bimodal|bisensory|multi(sensory|modal)?|combined|z"
_NEITHER = r"catch|none|blank|nogo|neither|absent"
_STEM = 3


def _word(name: str) -> str:
    return re.sub(r"^rts?[\W_]+|[\W_]*(only|alone|rts?|\(m?s\))$|[\W_]+", "", name.casefold())


def _joins(both: str, first: str, second: str) -> bool:
    """As "av" or "audiovisual" joins the two."""
    joined = both.startswith(first[:_STEM]) and second[:_STEM] in both[len(first[:_STEM]) :]
    return joined or both == first[:1] + second[:1] or bool(re.fullmatch(_BOTH, both))


def targets_in(names: Sequence[str]) -> list[list[str]]:
    """For each of two channels, the names that have its target: its own, then that of both.

    Empty unless the names are those three, with or without that of catch trials.
    """
    shown = [name for name in names if not re.fullmatch(_NEITHER, _word(name))]
    are_words = len(shown) == 3 and all(_word(name)[:1].isalpha() for name in shown)
    for first, second, both in permutations(shown) if are_words else ():
        if _joins(*map(_word, (both, first, second))):
            return [[first, both], [second, both]]
    return []
