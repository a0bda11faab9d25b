"""Channels and cells in the lab's own words."""

from dataclasses import dataclass
from functools import lru_cache

from sftlab.core.cells import Cell, describe, from_label
from sftlab.data.dataset import Dataset
from sftlab.data.design import MAX_CHANNELS
from sftlab.wording import listing

_NUMBERED = tuple(f"channel {number}" for number in range(1, MAX_CHANNELS + 1))
_SALIENCES = ("low", "high")


@dataclass(frozen=True)
class Names:
    """`saliences` has each channel's words for low and high. They are empty if it has only one."""

    channels: tuple[str, ...] = _NUMBERED
    saliences: tuple[tuple[str, ...], ...] = (_SALIENCES,) * MAX_CHANNELS

    @classmethod
    def of(cls, dataset: Dataset) -> Names:
        design, channels, saliences = dataset.design, [], []
        for i, levels in enumerate(dataset.levels):
            channels.append("".join(design.channel_names[i : i + 1]).strip() or _NUMBERED[i])
            own = design.level_names[i] if i < len(design.level_names) else {}
            varied = {1, 2} <= levels
            saliences.append(tuple((own.get(each) or each) * varied for each in _SALIENCES))  # type: ignore[call-overload]
        return cls(tuple(channels), tuple(saliences))

    @property
    def are_given(self) -> bool:
        return self.channels != _NUMBERED[: len(self.channels)]

    def state(self, channel: int, level: int) -> str:
        """Such as "dim visual", or "weak visual distractor"."""
        name = self.channels[channel]
        if level < 0:
            return describe((level,)).replace(" ", f" {name} ")
        return f"{self.saliences[channel][level - 1]} {name}".strip()

    def cell(self, cell: Cell) -> str:
        shown = [self.state(channel, level) for channel, level in enumerate(cell) if level]
        return " + ".join(shown) if shown[1:] else f"{shown[0]} alone" if shown else "no target"

    @lru_cache(1024)  # noqa: B019
    def labelled(self, label: str) -> str:
        """A cell from its label. One of resilience may end in the strength of its distractors."""
        own, _, strength = label.rpartition("_")
        if strength in ("weak", "strong"):
            return f"{self.labelled(own)}, {strength} distractors"
        return self.cell(cell) if (cell := from_label(label)) else label

    def listed(self, labels: list[str]) -> str:
        return listing(map(self.labelled, labels))

    def term(self, factors: tuple[str, ...]) -> str:
        """One of an analysis of variance over cells."""
        words = {_NUMBERED[i].title(): f"{name} salience" for i, name in enumerate(self.channels)}
        own = [(words | {"Cell": "the display", "Session": "session"}).get(name, name) for name in factors]
        return f"the interaction of {listing(own)}" if own[1:] else own[0]


UNNAMED = Names()
