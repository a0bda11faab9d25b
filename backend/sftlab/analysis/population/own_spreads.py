"""The mixed model's coefficients when each group has a covariance of its own over the repeated levels.

The model of one shared spread gives the weights. Each group's covariance then comes from its own residuals,
and leans on the shared one only where the fit has used up most of their degrees of freedom. A contrast's
posterior is a t with Satterthwaite's degrees of freedom.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sftlab.analysis.population import mixed_model
from sftlab.core.cells import Array, Mask


@dataclass(frozen=True)
class Coefficients:
    """`parts` (G, P, P) are what each group adds to the covariance of `mean` (P,).

    A group has `sizes` (G,) participants' worth of values, of which the fit used up the share `used` (G,).
    The square of that is the weight of the shared spread.
    """

    mean: Array
    parts: Array
    sizes: Array
    used: Array
    rng: Generator

    def draws(self, weights: Array) -> Array:
        """Of the contrasts with these weights (E, P): shape (DRAWS, E)."""
        parts = weights @ self.parts @ weights.T
        covariance = parts.sum(axis=0)
        shares = (parts.diagonal(axis1=1, axis2=2) / covariance.diagonal()).mean(axis=1)
        own = np.sqrt(((1 - self.used) * ((1 + self.used) * shares) ** 2 / self.sizes).sum())
        df = (own + shares @ self.used**2 / np.sqrt(self.sizes @ (1 - self.used))) ** -2
        variances, axes = np.linalg.eigh(covariance)
        normal = (
            self.rng.standard_normal((mixed_model.DRAWS // 2, len(weights)))
            @ (axes * np.sqrt(variances.clip(min=0))).T
        )
        t = normal * np.sqrt(df / self.rng.chisquare(df, (len(normal), 1)))
        return np.asarray(weights @ self.mean + np.vstack([t, -t]))


def fit(
    values: Array, errors: Array, design: Array, strata: list[Array], groups: list[Mask], rng: Generator
) -> Coefficients:
    """As `mixed_model.fit`, with masks (N,) of the `groups`."""
    present, cells = np.isfinite(values), values.shape[1]
    sds = np.median(mixed_model.fit(values, errors, design, strata, rng).sds, axis=0)
    shared = sum(sd**2 * each @ each.T / each.shape[1] for sd, each in zip(sds, strata, strict=True))
    noise = np.where(present, errors**2, sds.max() ** 2)[..., None] * np.eye(cells)
    variances, axes = np.linalg.eigh(shared * (present[:, :, None] & present[:, None]) + noise)
    whitening = axes / np.sqrt(variances.clip(min=1e-14 * variances.max()))[:, None] @ axes.swapaxes(1, 2)
    x, y = whitening @ (design * present[..., None]), whitening @ np.where(present, values, 0)[..., None]
    inverse = np.linalg.inv(np.tensordot(x, x, ((0, 1), (0, 1))))
    mean = inverse @ (x * y).sum(axis=(0, 1))
    residuals, leverage = y - x @ mean[:, None], x @ inverse @ x.swapaxes(1, 2)
    sizes = np.array([present[own].sum() for own in groups])
    used = np.array([leverage[own].trace(axis1=1, axis2=2).sum() for own in groups]) / sizes
    products, absent = residuals * residuals.swapaxes(1, 2), ~present[..., None] * np.eye(cells)
    parts = []
    for own, share in zip(groups, used, strict=True):
        spread = ((1 + share) * products[own] + share * leverage[own] + absent[own]).mean(axis=0)
        parts.append(np.tensordot(x[own], spread @ x[own], ((0, 1), (0, 1))))
    return Coefficients(mean, inverse @ np.array(parts) @ inverse, sizes / cells, used.clip(max=1), rng)
