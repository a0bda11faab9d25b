"""The simulated studies that a newcomer can try."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from sftlab.analysis.options import Options
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.data.design import Unit
from sftlab.planning.simulation import simulate


@dataclass(frozen=True)
class Demo:
    title: str
    description: str
    systems: Sequence[str]
    trials: int
    unit: Unit = "s"
    options: Options = field(default_factory=Options)

    def frame(self) -> pd.DataFrame:
        frame = simulate(self.systems, trials=self.trials)
        return frame.assign(RT=(frame["RT"] * 1000).round(1)) if self.unit == "ms" else frame


DEMOS = {
    "architectures": Demo(
        "Five architectures",
        "One simulated participant of each architecture, 200 trials a cell.",
        ARCHITECTURES,
        200,
        unit="ms",
    ),
    "study1": Demo(
        "Houpt et al. (2016), Study 1",
        "New samples from the four capacity models of the paper's Table 3, fitted with the paper's model.",
        [name for name in SYSTEMS if name.startswith("study1")],
        500,
        options=Options(model="paper"),
    ),
    "study2": Demo(
        "Houpt et al. (2016), Study 2",
        "New samples from the five architectures of the paper's Table 4, fitted with the paper's model.",
        [name for name in SYSTEMS if name.startswith("study2")],
        500,
        options=Options(model="paper"),
    ),
}
