"""Sessions that differ in speed, and RTs brought to the speed of the average one.

Whatever speeds both channels together looks like limited capacity under OR and like super capacity under AND.
Each session's RTs are taken to be stretched about one origin, which keeps the law of every architecture.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, log_ndtr

from sftlab.core.cells import Array, Cell, Cells, Mask

LEVEL = 0.01
"""Sessions are adjusted if they differ at this level, so that a mere split of the trials changes nothing."""

_ORIGINS = np.array([0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9, -0.5, -1.5, -5])
"""As shares of the fastest RTs. Practice may shorten the whole RT (0), the decision, or the rest."""

_HUBER = 2.5


@dataclass(frozen=True)
class Practice:
    """In each of `sessions`, RT - `origin` is `stretch` times what it is in the average one.

    No session has cells of two of the `blocks`, so their differences cannot be told from practice.
    """

    sessions: list[int]
    stretch: list[float]
    origin: float
    blocks: list[list[Cell]]

    @property
    def adjusts(self) -> bool:
        return any(each != 1 for each in self.stretch)

    def undone(self, cells: Cells) -> Cells:
        if not self.adjusts:
            return cells
        factors = 1 / np.array(self.stretch)
        return {
            cell: sample.stretched(factors[np.searchsorted(self.sessions, sample.session)], self.origin)
            for cell, sample in cells.items()
        }


@dataclass(frozen=True)
class _Trials:
    cell: NDArray[np.intp]
    session: NDArray[np.intp]
    censored: Mask

    def mean(self, by: NDArray[np.intp], values: Array) -> Array:
        return np.bincount(by, values) / np.maximum(np.bincount(by), 1)

    def fit(self, y: Array) -> tuple[Array, Array, Array]:
        """Session effects in a two-way model of y, with each trial's residual and its absolute size in SDs.

        A censored trial counts as the mean of the normal tail beyond it, and outliers are pulled in.
        """
        cells, effects = self.mean(self.cell, y), np.zeros(self.session.max() + 1)
        sd = np.sqrt(self.mean(self.cell, (y - cells[self.cell]) ** 2))[self.cell] + 1e-9
        for _ in range(30):
            z = np.clip((y - cells[self.cell] - effects[self.session]) / sd, -_HUBER, _HUBER)
            beyond = z[self.censored]
            z[self.censored] = np.exp(-(beyond**2) / 2 - log_ndtr(-beyond)) / np.sqrt(2 * np.pi)
            residual = z * sd
            cells += (shift := self.mean(self.cell, residual))
            effects += (step := self.mean(self.session, residual - shift[self.cell]))
            sd = np.sqrt(self.mean(self.cell, residual**2))[self.cell] + 1e-9
            if np.abs(step).max() < 2e-3 * sd.mean():
                break
        return effects, residual, np.abs(z)

    def spread_trend(self, y: Array) -> float:
        """How far the spread of y still follows a session's speed, in standard errors."""
        effects, _, size = self.fit(y)
        speed = effects[self.session] - effects[self.session].mean()
        return float(abs(speed @ size) / (np.linalg.norm(speed) * size.std() + 1e-12))


def _blocks(cells: Cells) -> list[list[Cell]]:
    blocks: list[tuple[list[Cell], set[int]]] = []
    for cell, sample in cells.items():
        own, sessions = [cell], set(np.unique(sample.session).tolist())
        for block in [block for block in blocks if block[1] & sessions]:
            blocks.remove(block)
            own, sessions = block[0] + own, block[1] | sessions
        blocks.append((own, sessions))
    return [sorted(own) for own, _ in blocks]


def estimate(cells: Cells, *, adjust: bool = True) -> Practice | None:
    """None if there is one session. A session's effect is shrunk by how little is known of it."""
    sessions = np.unique(np.concatenate([sample.session for sample in cells.values()]))
    if len(sessions) < 2:
        return None
    blocks = _blocks(cells)
    pooled = Practice(sessions.tolist(), [1.0] * len(sessions), 0.0, blocks)
    samples = [sample.only(~sample.error) for sample in cells.values() if sample.correct.sum() > 1]
    if not adjust or not samples:
        return pooled
    rt, timeout, labels = map(
        np.concatenate, zip(*((s.rt, s.timeout, s.session) for s in samples), strict=True)
    )
    seen, session = np.unique(labels, return_inverse=True)
    trials = _Trials(np.repeat(np.arange(len(samples)), [len(s.rt) for s in samples]), session, timeout)
    between, within = len(seen) - len(blocks), len(rt) - len(seen) - len(samples) + len(blocks)
    if min(between, within) < 1:
        return pooled
    sizes, fastest = np.bincount(session), float(np.quantile(rt, 0.01))

    def log_rt(origin: float) -> Array:
        return np.log(np.maximum(rt - origin, 0.05 * fastest))

    def effects_at(origin: float) -> tuple[Array, float]:
        """The effects, and their F ratio."""
        effects, residual, _ = trials.fit(log_rt(origin))
        effects -= effects[session].mean()
        return effects, float(sizes @ effects**2 / between / (residual @ residual / within + 1e-18))

    if not fdtrc(between, within, effects_at(0)[1]) < LEVEL:
        return pooled
    origin = 0.0
    if trials.spread_trend(log_rt(0)) > 1:
        origin = float(min(_ORIGINS * fastest, key=lambda each: trials.spread_trend(log_rt(each))))
    effects, ratio = effects_at(origin)
    signal = max(ratio - 1, 0) * sizes / sizes.mean()
    stretch = np.ones(len(sessions))
    stretch[sessions.searchsorted(seen)] = np.exp(effects * signal / (signal + 1))
    return Practice(sessions.tolist(), stretch.round(6).tolist(), origin, blocks)
