"""Bayesian and classical Systems Factorial Technology."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sftlab.errors import ConvergenceWarning, InputError, SftlabError
from sftlab.version import __version__

if TYPE_CHECKING:
    from sftlab.api import analyze, load, plan, read, simulate, true_curves

__all__ = [
    "ConvergenceWarning",
    "InputError",
    "SftlabError",
    "__version__",
    "analyze",
    "load",
    "plan",
    "read",
    "simulate",
    "true_curves",
]


def __getattr__(name: str) -> Any:
    # The scientific libraries take a second to import, which `sftlab --help` should not pay.
    if name in __all__:
        return getattr(import_module("sftlab.api"), name)
    raise AttributeError(f"module 'sftlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
