"""The five architectures that SFT tells apart."""

from typing import Literal, get_args

Architecture = Literal["serial_or", "serial_and", "parallel_or", "parallel_and", "coactive"]
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)
