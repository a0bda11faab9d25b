"""The families of channels, by name."""

from typing import Literal

from sftlab.models.process.accumulators import Lba, Wald
from sftlab.models.process.family import Family
from sftlab.models.process.flexible import Flexible

Accumulator = Literal["flexible", "lba", "wald"]

FAMILIES: dict[Accumulator, Family] = {"flexible": Flexible(), "lba": Lba(), "wald": Wald()}
