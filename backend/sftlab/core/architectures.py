"""The five architectures that SFT tells apart, and their mixture."""

from typing import Literal, get_args

Architecture = Literal["serial_or", "serial_and", "parallel_or", "parallel_and", "coactive"]
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)

Candidate = Literal[Architecture, "mixture"]
"""A `mixture` is serial on some trials and parallel on the others."""
CANDIDATES: tuple[Candidate, ...] = get_args(Candidate)

Stopping = Literal["self_terminating", "exhaustive"]

SERIAL: tuple[Architecture, ...] = ("serial_or", "serial_and")
PARALLEL: tuple[Architecture, ...] = ("parallel_or", "parallel_and")
FIRST_TERMINATING: tuple[Architecture, ...] = ("serial_or", "parallel_or")
EXHAUSTIVE: tuple[Architecture, ...] = ("serial_and", "parallel_and")
