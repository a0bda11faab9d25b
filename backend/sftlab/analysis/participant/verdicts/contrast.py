"""What the hazard model says of the interaction contrasts, to stand beside the verdict."""

import numpy as np

from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.participant.verdicts.no_side import no_side
from sftlab.analysis.records.architecture import ArchitectureFinding, ProcessVerdict
from sftlab.analysis.records.estimate import Estimate
from sftlab.core.cells import SIC_CELLS, Array, Cells
from sftlab.core.formulas import sic
from sftlab.core.outcomes import limit_of
from sftlab.core.support import quantile_times, trusted_range


def _grid(cells: Cells) -> Array:
    """Times that cover the four cells, densely where the responses are."""
    samples = [cells[cell] for cell in SIC_CELLS]
    start, end = trusted_range(samples)
    return np.union1d(
        quantile_times(samples, np.linspace(0.01, 0.99, 40)).clip(start, end), np.linspace(start, end, 40)
    )


def sic_draws(cells: Cells, posterior: Fitted) -> tuple[Array, Array]:
    """Times, and the SIC's draws at them."""
    t = _grid(cells)
    return t, sic(t, *(posterior[cell] for cell in SIC_CELLS))


def sic_extremes(curve: Array) -> tuple[Array, Array]:
    """D+ and D-, each of shape (draws,): the SIC's maximum and the size of its minimum."""
    return curve.max(axis=1).clip(min=0), (-curve.min(axis=1)).clip(min=0)


def _mic(observed: Observed, fitted: Fitted) -> tuple[Array, float | None]:
    """Draws of the area under the SIC of correct responses, and where it stops if a limit cuts a cell."""
    correct = observed.reading(None)
    t, limit = _grid(correct.cells), min(limit_of(correct.cells[cell]) for cell in SIC_CELLS)
    t = t if limit == np.inf else np.append(t[t < limit], limit)
    drawn = observed.drawn(correct, fitted).cells
    area = np.trapezoid(sic(t, *(drawn[cell] for cell in SIC_CELLS)), t)
    return np.asarray(area), None if limit == np.inf else limit


def with_contrasts(verdict: ProcessVerdict, observed: Observed, fitted: Fitted) -> ArchitectureFinding:
    shown = observed.readings("sic")[0]
    d_plus, d_minus = sic_extremes(sic_draws(shown.cells, observed.drawn(shown, fitted).cells)[1])
    mic, limit = _mic(observed, fitted)
    return ArchitectureFinding(
        **dict(verdict),
        mic=Estimate.of(mic),
        mic_positive=float((mic > 0).mean()) if limit is None else None,
        mic_limit=limit,
        d_plus=Estimate.of(d_plus),
        d_minus=Estimate.of(d_minus),
        no_side=no_side(observed, fitted, verdict.stopping),
    )
