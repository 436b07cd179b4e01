"""Quantiles of the beta distribution, which the limits of every rate come from."""

import numpy as np
import scipy

from fairaudit.stats.totals import Array

_LARGE = 1000
"""Once both parameters pass this, `betaincinv` takes ten times as long as `betainc`."""
_CORRECTED_BELOW = (1e7, 2e4)
"""The approximation gets one correction for each of these that the smaller parameter is below."""


def beta_quantile(a: Array, b: Array, alpha: float) -> Array:
    """`scipy.special.betaincinv` to ten digits, but as fast for large parameters as for small."""
    large = np.minimum(a, b) > _LARGE
    quantile = np.empty(large.shape)
    quantile[~large] = scipy.special.betaincinv(a[~large], b[~large], alpha)
    if large.any():
        quantile[large] = _corrected(a[large], b[large], scipy.special.ndtri(alpha))
    return quantile


def _corrected(a: Array, b: Array, z: float) -> Array:
    """Aim the approximation off by as much as the true distribution shows it to miss."""
    aim, least = np.full(len(a), z), np.minimum(a, b)
    for threshold in _CORRECTED_BELOW:
        if len(rough := np.flatnonzero(least < threshold)):
            own = a[rough], b[rough]
            reached = scipy.special.betainc(*own, _approximate(*own, aim[rough]))
            aim[rough] += z - scipy.special.ndtri(reached)
    return _approximate(a, b, aim)


def _approximate(a: Array, b: Array, z: Array) -> Array:
    """The quantile at a normal deviate, by Abramowitz and Stegun's formula 26.5.22."""
    first, second = 1 / (2 * a - 1), 1 / (2 * b - 1)
    h, bend = 2 / (first + second), (z**2 - 3) / 6
    w = (first - second) * (bend + 5 / 6 - 2 / (3 * h)) - z * np.sqrt(h + bend) / h
    return np.asarray(a / (a + b * np.exp(2 * w)))
