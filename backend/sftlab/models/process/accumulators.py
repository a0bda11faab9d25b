"""Channels in which an accumulator for "yes" races one for "no", as modellers publish them.

They have a normal base time and stray responses, and no other slow tail. In displays with one target, the
time scale of the channel with the target, and of the other, may each change: that is capacity.
"""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy.special import expit, log_ndtr, ndtr

from sftlab.core.cells import Array, Mask, describe
from sftlab.models.process import guesses
from sftlab.models.process.candidates import ProcessModel
from sftlab.models.process.counts import FINE
from sftlab.models.process.family import CAPACITY, Family, Scale
from sftlab.models.process.grid import Grid
from sftlab.models.process.terms import NEVER, Displays, Term, Values


def _says_yes(model: ProcessModel, shown: Displays) -> Mask:
    """Where "yes" is the right decision, for each channel or for the one coactive one."""
    return np.asarray(model.says_yes(shown.cells)[None] if model.kind == "coactive" else shown.target)


def _right_first(yes: Array, no: Array, says_yes: Mask) -> list[Array]:
    return [np.where(says_yes, yes, no), np.where(says_yes, no, yes)]


def _by_state(predictor: str, shown: Displays, *, blank: float, low: float, high: float) -> Iterator[Term]:
    """A free value for each channel at each level, with these prior means."""
    for channel, own in enumerate(np.eye(2)[..., None]):
        for level in np.unique(shown.level[channel]):
            name, mean = f"{channel + 1} {describe((level,))}", {1: low, 2: high}.get(level, blank)
            yield Term(predictor, name, mean, 0.6, own * (shown.level == level))


class _Racing(Family):
    growth = 0.045
    bins = FINE
    sampled = True
    restarts = 3

    @abstractmethod
    def finished(self, arguments: Array, t: Array) -> Array:
        """The distribution functions of the right and of the wrong accumulator, shape (..., 2, T)."""

    def terms(self, model: ProcessModel, shown: Displays, errs: bool) -> Iterator[Term]:
        yield Term("base time", "", 0.2, 0.4)
        yield Term("base spread", "", -2.3, 0.6)
        yield Term("delayed", "", NEVER, 0)
        yield Term("delay", "", 0, 0)
        yield Term("shared speed", "", NEVER, 0)
        yield from guesses.terms(model.says_yes(shown.cells), errs, strays_only=True)
        yield Term("stretch", "", model.usual_log_time, 0)
        says_yes = _says_yes(model, shown)
        yield Term("stretch", "yes with one target", 0, 0.3, says_yes & shown.mixed, CAPACITY)
        yield Term("stretch", "no with one target", 0, 0.3, ~says_yes & shown.mixed, CAPACITY)

    def masses(self, arguments: Array, grid: Grid) -> Array:
        finished = self.finished(arguments, grid.edges[1:])
        steps = np.diff(finished, prepend=0)
        return np.asarray(steps * (1 - finished + steps / 2)[..., ::-1, :])

    def _capacity(self, model: ProcessModel, shown: Displays, values: Values) -> dict[str, Array]:
        stretch, says_yes = np.exp(values["stretch"] - model.usual_log_time), _says_yes(model, shown)
        places = {"yes": says_yes & shown.mixed, "no": ~says_yes & shown.mixed}
        return {
            f"slowing_{name}_with_one_target": stretch[:, at][:, 0] for name, at in places.items() if at.any()
        }


def _ranges(values: Values, stretch: Array | float, start: Array | float = 0) -> tuple[Array, Array, Array]:
    """An LBA's start range, and the gaps above it to the thresholds for "yes" and for "no"."""
    distance, share = np.exp(values["distance"] + stretch), expit(values["start"] + start)
    gap, bias = distance * (1 - share), np.exp(values["bias"])
    return 2 * distance * share, gap * bias, gap / bias


class Lba(_Racing):
    """Linear ballistic accumulators (Brown & Heathcote, 2008), as in Fifić, Little and Nosofsky (2010).

    The mean drifts are v and 1 − v. A coactive system has v = v₁ v₂ in a conjunction task, and otherwise
    1 − (1 − v₁)(1 − v₂). A mixture's parallel trials have their own start range and speed.

    Data fix the mean distance from the start to the threshold far better than either. So the parameters are
    its log, and the log odds of the start range's half against the gap above that range.
    """

    def terms(self, model: ProcessModel, shown: Displays, errs: bool) -> Iterator[Term]:
        yield from super().terms(model, shown, errs)
        yield from _by_state("drift", shown, blank=-0.7, low=0.6, high=1.1)
        yield Term("drift spread", "", -1.7, 0.5)
        yield Term("distance", "", -0.4, 0.6)
        yield Term("start", "", -1, 1)
        yield Term("bias", "", 0, 0.4)
        if model.kind == "mixture":
            yield Term("parallel start", "", 0, 1)
            yield Term("parallel stretch", "", 0, 0.4)

    def channels(self, model: ProcessModel, shown: Displays, values: Values) -> Array:
        """The right accumulator's drift, both gaps above the start range, that range, and the drift SD."""
        v, says_yes = ndtr(values["drift"]), _says_yes(model, shown)
        if model.kind == "coactive":
            v = (
                v.prod(axis=1, keepdims=True)
                if model.times_absences
                else 1 - (1 - v).prod(axis=1, keepdims=True)
            )
        modes: list[tuple[Array | float, Array | float]] = [(0, 0)]
        if model.kind == "mixture":
            modes.insert(0, (values["parallel stretch"], values["parallel start"]))

        def mode(stretch: Array | float, start: Array | float) -> Array:
            width, yes, no = _ranges(values, stretch + values["stretch"], start)
            columns = (
                np.where(says_yes, v, 1 - v),
                *_right_first(yes, no, says_yes),
                width,
                np.exp(values["drift spread"]),
            )
            return np.stack(np.broadcast_arrays(*columns), axis=-1)[:, : len(says_yes)]

        return np.stack([mode(*each) for each in modes], axis=1)

    def finished(self, arguments: Array, t: Array) -> Array:
        v, gap, start, sd = (arguments[..., columns, None] for columns in ([0], [1, 2], [3], [4]))
        drift, width = np.concatenate([v, 1 - v], axis=-2), sd * t
        z = (drift * t - np.array([gap, gap + start])) / width
        near, far = z * ndtr(z) + np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)
        return np.asarray(width * (near - far) / start)

    def parameters(
        self, model: ProcessModel, shown: Displays, values: Values, scale: Scale
    ) -> dict[str, Array]:
        """Drifts are per second."""
        own = {name: each[:, 0, 0] for name, each in values.items()}
        stretch = model.usual_log_time + np.log(scale.seconds)
        start, yes, no = _ranges(own, stretch)
        found = {f"drift_{name}": ndtr(values["drift"][:, i, j]) for name, i, j in shown.states()} | {
            "drift_sd": np.exp(own["drift spread"]),
            "start_range": start,
            "threshold_yes": start + yes,
            "threshold_no": start + no,
        }
        if model.kind == "mixture":
            found["parallel_start_range"] = _ranges(
                own, stretch + own["parallel stretch"], own["parallel start"]
            )[0]
            found["parallel_slowing"] = np.exp(own["parallel stretch"])
        return found | self._capacity(model, shown, values)


class Wald(_Racing):
    """Racing diffusions with one boundary each. A coactive system adds the channels' drifts and variances."""

    def terms(self, model: ProcessModel, shown: Displays, errs: bool) -> Iterator[Term]:
        yield from super().terms(model, shown, errs)
        yield from _by_state("right drift", shown, blank=0.8, low=0.7, high=1.2)
        yield Term("wrong drift", "", -0.8, 0.8)
        yield Term("wrong drift", "salience", 0.4, 0.6, shown.low)
        yield Term("wrong drift", "no target", 0, 0.6, ~shown.target)
        yield Term("threshold", "", 0.9, 0.5)
        yield Term("bias", "", 0, 0.4)

    def channels(self, model: ProcessModel, shown: Displays, values: Values) -> Array:
        """The right and the wrong accumulator's drifts, then their thresholds, for a noise of 1."""
        says_yes, noise = _says_yes(model, shown), 1.0
        drifts = _right_first(np.exp(values["right drift"]), np.exp(values["wrong drift"]), shown.target)
        if model.kind == "coactive":
            drifts, noise = [each.sum(axis=1, keepdims=True) for each in drifts], np.sqrt(2)
        yes, no = (np.exp(values["threshold"] + sign * values["bias"]) for sign in (1, -1))
        root = np.exp(values["stretch"] / 2)
        columns = (
            *(each / root / noise for each in _right_first(drifts[0], drifts[1], says_yes)),
            *(each * root / noise for each in _right_first(yes, no, says_yes)),
        )
        return np.stack(columns, axis=-1)[:, None, : len(says_yes)]

    def finished(self, arguments: Array, t: Array) -> Array:
        drift, threshold, root = arguments[..., :2, None], arguments[..., 2:, None], np.sqrt(t)
        mirrored = np.exp(2 * drift * threshold + log_ndtr(-drift * root - threshold / root))
        return np.asarray(ndtr(drift * root - threshold / root) + mirrored)

    def parameters(
        self, model: ProcessModel, shown: Displays, values: Values, scale: Scale
    ) -> dict[str, Array]:
        """For time in seconds and a noise of 1."""
        root = np.sqrt(scale.seconds * np.exp(model.usual_log_time))
        drifts = {
            f"{which}_drift_{name}": np.exp(values[f"{which} drift"][:, i, j]) / root
            for which in ("right", "wrong")
            for name, i, j in shown.states()
        }
        thresholds = {
            f"threshold_{name}": root * np.exp((values["threshold"] + sign * values["bias"])[:, 0, 0])
            for name, sign in (("yes", 1), ("no", -1))
        }
        return drifts | thresholds | self._capacity(model, shown, values)
