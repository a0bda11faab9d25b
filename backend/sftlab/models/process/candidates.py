"""The process models that compete for a participant, and what each takes a channel's decision to mean."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sftlab.core.architectures import Candidate, Stopping
from sftlab.core.cells import Array, Cell, Mask
from sftlab.core.tasks import Task

Kind = Literal["serial", "parallel", "coactive", "mixture"]

_COMPOSED: tuple[Kind, ...] = ("parallel", "serial", "mixture")
_STOPS_AT_A_TARGET: tuple[Task, ...] = ("detection", "choice")
_USUAL_LOG_TIME = {
    "serial_or": 0,
    "serial_and": -0.75,
    "parallel_or": 0.3,
    "parallel_and": -0.25,
    "coactive": 0.6,
}


class ProcessModel(NamedTuple):
    """An architecture that does a `task`, which need not be the declared one.

    A channel's decision either settles the response or leaves it to the other channel. A target settles it in
    `detection`, any answer about a target in `choice`, a missing target in `conjunction`, and only a mistake
    in `exhaustive` and `identification`. A self-terminating model responds as soon as it is settled.
    """

    kind: Kind
    task: Task
    self_terminating: bool = True

    @property
    def first_terminating(self) -> bool:
        """Whether one of two targets is enough for a response."""
        return self.kind != "coactive" and self.self_terminating and self.task in _STOPS_AT_A_TARGET

    @property
    def times_absences(self) -> bool:
        """Whether one missing target changes the response, so that the time of finding it missing is seen."""
        return self.task in ("conjunction", "identification")

    @property
    def has_order(self) -> bool:
        """Whether it matters which channel goes first."""
        return self.kind in ("serial", "mixture") and self.stopping == "self_terminating"

    @property
    def architecture(self) -> Candidate:
        """Its name in SFT, which goes by what it does with two targets."""
        if self.kind == "serial":
            return "serial_or" if self.first_terminating else "serial_and"
        if self.kind == "parallel":
            return "parallel_or" if self.first_terminating else "parallel_and"
        return self.kind

    @property
    def usual_log_time(self) -> float:
        """How much longer its channels take than serial OR's, in log units, if the RTs are about the same."""
        if self.kind == "mixture":
            return sum(self._replace(kind=kind).usual_log_time for kind in ("serial", "parallel")) / 2
        return _USUAL_LOG_TIME[self.architecture]

    @property
    def stopping(self) -> Stopping | None:
        if self.kind == "coactive":
            return None
        return "self_terminating" if self.self_terminating and self.task != "exhaustive" else "exhaustive"

    @property
    def name(self) -> str:
        """Such as `serial_or`, or `serial_and_exhaustive`. No two candidates share one."""
        if self.kind == "coactive":
            return self.kind
        name = f"{self.kind}_{'or' if self.first_terminating else 'and'}"
        return name + {"conjunction": f"_{self.stopping}", "choice": "_choice"}.get(self.task, "")

    def says_yes(self, cells: Sequence[Cell]) -> Mask:
        """The cells that call for the same response as two targets do."""
        return np.array([(min if self.times_absences else max)(cell) > 0 for cell in cells])

    def outcomes(self, cells: Sequence[Cell]) -> Array:
        """Which outcome a right and a wrong decision is, shape (channels, cells, outcomes, 2).

        The last outcome leaves the response open, and the others settle it.
        """
        target = np.array(cells).T > 0
        if self.task == "choice":
            right, wrong = np.where(target, 0, 2), np.where(target, 1, 2)
        else:
            settles = {"detection": target, "conjunction": ~target}.get(self.task, np.zeros_like(target))
            right, wrong = 1 - settles, settles
        count = 3 if self.task == "choice" else 2
        return np.eye(count)[np.stack([right, wrong], axis=-1).astype(int)].swapaxes(-1, -2)

    def responses(self, cells: Sequence[Cell]) -> Array:
        """Which of the system's outcomes are correct responses and which errors, (cells, 2, outcomes)."""
        if self.kind == "coactive":
            return np.tile(np.eye(2), (len(cells), 1, 1))
        right = self.outcomes(cells)[..., 0]
        correct = np.eye(right.shape[-1])[right.argmax(axis=-1).min(axis=0)]
        return np.stack([correct, 1 - correct], axis=1)


def candidates(task: Task | None, errs: bool) -> list[ProcessModel]:
    """All five architectures compete in every task, so that a declared task rules nothing out.

    Detection and choice differ only in what an error is, so with no task both compete if anyone `errs`.
    """

    def composed(task: Task, self_terminating: bool = True) -> list[ProcessModel]:
        return [ProcessModel(kind, task, self_terminating) for kind in _COMPOSED]

    models = {
        "detection": composed("detection") + composed("detection", False),
        "choice": composed("choice") + composed("exhaustive"),
        "exhaustive": composed("exhaustive") + composed("detection"),
        "conjunction": composed("conjunction") + composed("conjunction", False) + composed("detection")[:2],
        "identification": composed("identification", False) + composed("detection")[:2],
        None: composed("detection") + composed("exhaustive") + composed("choice") * errs,
    }
    return [*models[task], ProcessModel("coactive", task or "detection")]
