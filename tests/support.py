"""What tests need from outside the repository. Each skips with a reason when it is absent."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def shared(path):
    """A file or folder of real data, which belongs to its authors and is kept beside the checkout."""
    found = ROOT.parent / "shared" / "data" / path
    if not found.exists():
        pytest.skip(f"../shared/data/{path} is absent")
    return found


def program(*names):
    for name in names:
        if found := shutil.which(name):
            return found
    pytest.skip(f"{names[0]} is not installed")


def case_file(name):
    return next((ROOT / "tests" / "cases").glob(f"{name}.*"))
