"""What the group model's measures are called, and how their values are written."""

from typing import NamedTuple

from sftlab.analysis.group.measures import PREVALENCE
from sftlab.report.text import notation as w


class Measure(NamedTuple):
    """`scale` is that of its effects, and `baseline` is on its own."""

    title: str
    scale: str
    baseline: float | None = None


MEASURES = {
    "capacity": Measure("capacity", "log C", 1),
    "capacity_z": Measure("the capacity z", "z", 0),
    "mic": Measure("the MIC", "ms", 0),
    **{
        PREVALENCE + name: Measure(f"the prevalence of {title} processing", "log odds")
        for name, title in w.CANDIDATES.items()
    },
    "race_violation": Measure("the excess over Miller's bound", "proportion", 0),
    "redundancy_gain": Measure("the redundancy gain", "ms", 0),
    "switch_cost": Measure("the switch cost", "ms", 0),
    "correlation": Measure("the channels' correlation", "ρ", 0),
    "noise": Measure("the added noise", "per s", 0),
    "accuracy_capacity": Measure("capacity from accuracy", "log C", 1),
    "mean_rt": Measure("mean RT", "ms"),
    "accuracy": Measure("accuracy with all targets", "proportion"),
}


def own_heading(measure: str) -> str:
    """On the measure's own scale."""
    name, scale, _ = MEASURES[measure]
    return (
        f"{w.capital(name.removeprefix('the '))} ({scale.replace('log odds', 'share').removeprefix('log ')})"
    )


def own_places(measure: str, unit: str) -> w.Digits:
    scale = MEASURES[measure].scale
    return w.in_ms(unit) if scale == "ms" else 3 if scale in ("per s", "proportion") else 2
