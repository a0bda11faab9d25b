"""A participant's trials counted by response in bins of RT, which is all that a process model sees."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, ndtr, xlogy

from sftlab.core.cells import SIC_CELLS, Array, Cell, Cells, Sample
from sftlab.core.outcomes import incidence
from sftlab.core.support import quantile_times

EARLY, MEDIAN = 0.6, 1.25
"""Where the models' own time scale puts the 2% and 50% points of the double-target RTs. Priors are on that
scale, so they depend neither on the unit nor on a participant's speed."""


@dataclass(frozen=True)
class Bins:
    """`edges` lie at pooled quantiles, evenly spaced in normal scores up to `reach` on either side.

    Errors keep every `error_step`-th edge. If the bins are `closed`, a last edge follows the slowest
    response: an accumulator's tail is so long that how slow that one was tells on its parameters.
    """

    edges: int
    reach: float
    error_step: int
    closed: bool = False


COARSE = Bins(25, 2.4, 8)
FINE = Bins(54, 3.0, 2, closed=True)

_AT_A_FLOOR = 3
"""If this many responses share a cell's shortest RT, they are only known to have come by then."""


@dataclass(frozen=True)
class Counts:
    """`edges` are on the models' time scale: RT = `origin` + `unit` × time.

    A cell's categories are its bins of correct responses, those of errors, and last the trials that outlast
    its last edge. `observed` has shape (cells, categories). `binning`, of shape (cells, 2 × edges,
    categories), takes the shares of correct and of wrong responses by each edge to the categories' chances,
    less one for the last. Channels can be wrong only if the participant `errs`. `responded` has the observed
    shares, (cells, 2, edges).
    """

    bins: Bins
    cells: list[Cell]
    origin: float
    unit: float
    edges: Array
    observed: Array
    binning: Array
    responded: Array
    errs: bool

    @property
    def trials(self) -> Array:
        """Shape (cells, 1)."""
        return self.observed.sum(axis=1, keepdims=True)

    def first(self, cells: int) -> Counts:
        """Those of the first few cells, in the same bins."""
        parts = {name: getattr(self, name)[:cells] for name in ("cells", "observed", "binning", "responded")}
        return replace(self, **parts)

    def at_most(self, trials: int) -> Counts:
        """With each larger cell scaled down to this many trials."""
        share = np.minimum(trials / self.trials, 1)
        return self if share.min() == 1 else replace(self, observed=self.observed * share)

    def log_likelihood(self, chances: Array) -> Array:
        """From the categories' chances, shape (..., cells, categories)."""
        return np.asarray((self.observed * np.log(chances)).sum(axis=(-2, -1)))

    def g_squared(self, chances: Array) -> tuple[float, float]:
        """Twice the log likelihood ratio of the observed shares to these chances, and its mean if they hold.

        A category with few trials adds less than its degree of freedom, so each is taken as a Poisson count.
        """
        saturated = xlogy(self.observed, self.observed / self.trials).sum()
        mean, k = np.minimum(self.trials * chances, 10)[..., None], np.arange(30)
        expected = 2 * (np.exp(xlogy(k, mean) - mean - gammaln(k + 1)) * xlogy(k, k / mean)).sum()
        return float(2 * (saturated - self.log_likelihood(chances))), float(expected - len(self.cells))


def _edges(cells: Cells, bins: Bins) -> Array:
    """Each lies halfway between two recorded times, so that a clock's ticks fall on neither side by luck."""
    times = np.unique(np.concatenate([sample.rt[~sample.timeout] for sample in cells.values()]))
    wanted = quantile_times(list(cells.values()), ndtr(np.linspace(-bins.reach, bins.reach, bins.edges)))
    above = np.unique(np.searchsorted(times, wanted).clip(1, len(times) - 1))
    edges = (times[above - 1] + times[above]) / 2
    return np.append(edges, 2 * times[-1] - edges[-1]) if bins.closed else edges


def _binning(sample: Sample, edges: Array, error_step: int | None) -> Array:
    """A limit or deadline is only an earlier last edge, and a floor at which fast trials were put a later
    first one. With no `error_step`, errors are never seen."""
    limit = np.median(sample.rt[sample.timeout]) if sample.timeout.any() else np.inf
    last = max(int(np.searchsorted(edges, limit)), 1)
    fastest = sample.correct_rt[:_AT_A_FLOOR]
    first = int(np.searchsorted(edges, fastest[0])) if len(fastest) and np.ptp(fastest) == 0 else 0
    seen = np.arange(min(first, last - 1), last)
    wrong = seen[::-error_step][::-1] if error_step else np.arange(0)
    matrix = np.zeros((2, len(edges), 1 + len(edges) + (-(-len(edges) // error_step) if error_step else 0)))
    for response, kept in enumerate((seen, wrong)):
        columns = response * len(edges) + np.arange(len(kept))
        matrix[response, kept, columns] = 1
        matrix[response, kept, np.append(columns[1:], -1)[: len(kept)]] = -1
    return matrix.reshape(2 * len(edges), -1)


def binned(responded: Array, binning: Array) -> Array:
    """The categories' shares, (N, cells, categories), from those of each response, (N, cells, 2, edges)."""
    shares = (responded.reshape(*responded.shape[:2], -1).swapaxes(0, 1) @ binning).swapaxes(0, 1)
    shares[..., -1] += 1
    return np.asarray(shares)


def count(cells: Cells, bins: Bins = COARSE) -> Counts | None:
    """`cells` include the four double-target ones. None if their RTs hardly vary."""
    early, median = quantile_times([cells[cell] for cell in SIC_CELLS], np.array([0.02, 0.5]))
    if not median > early:
        return None
    unit = float(median - early) / (MEDIAN - EARLY)
    origin, edges = float(early) - EARLY * unit, _edges(cells, bins)
    responded = np.array([incidence(sample, edges) for sample in cells.values()])
    error_step = bins.error_step if responded[:, 1].any() else None
    binning = np.array([_binning(sample, edges, error_step) for sample in cells.values()])
    sizes = [[len(sample.rt)] for sample in cells.values()]
    observed = binned(responded[None], binning)[0].clip(min=0) * sizes
    # Where "no" is said by not responding, a miss is recorded as a timeout.
    errs = not all(sample.right.all() for sample in cells.values())
    return Counts(
        bins, list(cells), origin, unit, (edges - origin) / unit, observed, binning, responded, errs
    )
