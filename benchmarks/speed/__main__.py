"""Print the tables of docs/performance.md: python -m benchmarks.speed [INPUT...] [--only INTERFACE...]

Inputs are simulated afresh at each run. `dots` needs the paper's data in ../shared/data.
"""

import argparse
import secrets
import tempfile
import time
from pathlib import Path

import sftlab
from benchmarks.markdown import table
from benchmarks.paper.data import SHARED
from benchmarks.speed import interfaces
from benchmarks.speed.meter import Rows
from sftlab.core.architectures import ARCHITECTURES
from sftlab.models.stan import toolchain
from tests import harness

SIZES = {"small": (1, 200), "usual": (18, 400), "trials×10": (18, 4000), "people×10": (180, 400)}
INTERFACES = ("Pages", "REST", "Command", "Python", "Planner")


def _input(name: str, folder: Path) -> Path:
    if name == "dots":
        return SHARED / "dots" / "dots.csv"
    people, trials = SIZES[name]
    systems = [ARCHITECTURES[(i + 2) % len(ARCHITECTURES)] for i in range(people)]
    frame = sftlab.simulate(systems, trials=trials, seed=secrets.randbits(31))
    frame.assign(RT=(1000 * frame["RT"]).round(2)).to_csv(folder / "trials.csv", index=False)
    return folder / "trials.csv"


def _measure(interface: str, name: str) -> Rows:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = _input(name, folder)
        if interface in ("Python", "Command"):
            return getattr(interfaces, interface.lower())(file, folder)
        with harness.Server(folder) as server:
            harness.until(lambda: server.http.get("/api/v1/status").json()["workers"])
            # A server that people use has finished its own imports.
            time.sleep(5)
            if interface == "Planner":
                return interfaces.planner(server)
            return getattr(interfaces, interface.lower())(file, server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=", ".join(["dots", *SIZES]))
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments = parser.parse_args()
    toolchain.prepare()
    for interface in arguments.only:
        names = ["small"] if interface == "Planner" else arguments.inputs or ["dots", *SIZES]
        columns = [_measure(interface, name) for name in names]
        rows = ([row, *(column.get(row, "") for column in columns)] for row in max(columns, key=len))
        print(
            table([interface, *(["seconds"] if interface == "Planner" else names)], rows),
            end="\n\n",
            flush=True,
        )


main()
