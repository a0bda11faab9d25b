"""The simulated studies that a newcomer can try."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from sftlab.analysis.options import Options
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.core.tasks import Task
from sftlab.data.dataset import Dataset
from sftlab.data.design import Unit
from sftlab.data.load import read
from sftlab.planning import example_studies
from sftlab.planning.simulation import simulate


@dataclass(frozen=True)
class Demo:
    """`study` gives the trials in seconds, and any participant table."""

    title: str
    description: str
    study: Callable[[], tuple[pd.DataFrame, pd.DataFrame | None]]
    unit: Unit = "ms"
    task: Task | None = None
    channels: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)

    def dataset(self) -> Dataset:
        frame, table = self.study()
        frame = frame.assign(RT=(frame["RT"] * 1000).round(1)) if self.unit == "ms" else frame
        return read(
            frame, participant_table=table, unit=self.unit, task=self.task, channel_names=self.channels
        )


def _of_paper(prefix: str) -> tuple[pd.DataFrame, None]:
    return simulate([name for name in SYSTEMS if name.startswith(prefix)], trials=500), None


DEMOS = {
    "architectures": Demo(
        "Five architectures",
        "One simulated participant of each architecture, 200 trials a cell.",
        lambda: (simulate(ARCHITECTURES, trials=200), None),
    ),
    "logical-rules": Demo(
        "A logical-rule study",
        "Eight simulated people sort nine stimuli: serially if the dimensions are separable, coactively if "
        "integral.",
        example_studies.logical_rules,
        task="conjunction",
        channels=("shape", "colour"),
    ),
    "multisensory": Demo(
        "A multisensory study",
        "Twelve simulated adults and twelve children detect a sound, a light or both. Only the adults "
        "integrate them.",
        example_studies.multisensory,
        task="detection",
        channels=("sound", "light"),
    ),
    "study1": Demo(
        "Houpt et al. (2016), Study 1",
        "New samples from the four capacity models of the paper's Table 3, fitted with the paper's model.",
        partial(_of_paper, "study1"),
        unit="s",
        options=Options(model="paper"),
    ),
    "study2": Demo(
        "Houpt et al. (2016), Study 2",
        "New samples from the five architectures of the paper's Table 4, fitted with the paper's model.",
        partial(_of_paper, "study2"),
        unit="s",
        options=Options(model="paper"),
    ),
}
