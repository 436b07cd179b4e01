"""Estimates that know their own confidence limits, at any level."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy

from fairaudit.stats.totals import Array, Totals, quotient

Limits = Callable[[float, float], tuple[Array, Array]]
"""From a one-sided error rate and a growth factor to lower and upper limits. The growth asks what
the limits would be with that many times the rows; 1 gives the real ones."""

REACH = 3.0
"""How many standard deviations out the pseudo-observation of an unbounded mean lies."""
_NEARLY_NORMAL = 1e7


@dataclass(frozen=True)
class Estimate:
    """An array of values, NaN where undefined, and the weighted count `n` behind each."""

    value: Array
    n: Array
    limits: Limits
    span: tuple[float, float] = (-np.inf, np.inf)
    """The values that the quantity can take."""

    def through(self, rising: Callable[[Array], Array]) -> "Estimate":
        """The estimate of an increasing function of this quantity."""

        def apply(values: Array) -> Array:
            with np.errstate(all="ignore"):
                return rising(values)

        def limits(alpha: float, growth: float) -> tuple[Array, Array]:
            low, high = self.limits(alpha, growth)
            return apply(low), apply(high)

        ends = [apply(np.asarray(end)) for end in self.span]
        return Estimate(apply(self.value), self.n, limits, (np.min(ends[0]), np.max(ends[1])))

    def __neg__(self) -> "Estimate":
        def limits(alpha: float, growth: float) -> tuple[Array, Array]:
            low, high = self.limits(alpha, growth)
            return -high, -low

        return Estimate(-self.value, self.n, limits, (-self.span[1], -self.span[0]))

    def __add__(self, other: "Estimate") -> "Estimate":
        """The sum of two independent estimates, by MOVER (Zou and Donner 2008)."""
        value = self.value + other.value

        def limits(alpha: float, growth: float) -> tuple[Array, Array]:
            down, up = map(np.hypot, self.margins(alpha, growth), other.margins(alpha, growth))
            return value - down, value + up

        span = (self.span[0] + other.span[0], self.span[1] + other.span[1])
        return Estimate(value, self.n, limits, span)

    def margins(self, alpha: float, growth: float = 1.0) -> tuple[Array, Array]:
        """How far the limits lie below and above the value."""
        low, high = self.limits(alpha, growth)
        with np.errstate(invalid="ignore"):
            return np.maximum(self.value - low, 0), np.maximum(high - self.value, 0)


@dataclass(frozen=True)
class Scale(Estimate):
    """A standard deviation that means are divided by."""

    correlation: float = 0.0
    """How strongly its error goes with a mean's, either way: 0 for a symmetric variable."""


def unseen_weight(cells: Totals, weight: Array) -> Array:
    """The weight of each cell's pseudo-observation, given that of its effective observation.

    Under sampling weights, a cell that happened to draw none of the heavy rows looks more precise
    than it is. So the pseudo-observation is as heavy, beside the cell's average row, as an
    effective observation is in any cell. Fay and Feuer (1997) add the largest weight, to the same
    end, but that would swamp a group that was oversampled as a whole.
    """
    average = quotient(cells.n, cells.people)
    unevenness = np.fmax.reduce(weight / average, axis=None, initial=1)
    return np.asarray(np.fmax(weight, np.minimum(average * unevenness, weight.max(initial=0))))


def share(parts: Totals) -> Estimate:
    """Estimate sum(P) / sum(P + Q), where each row gives amounts P and Q between 0 and 1.

    The measures of `parts` are 1, P, Q, PP, PQ and QQ. A limit adds one pseudo-observation at that
    end, and is a quantile of the most skewed beta distribution that has the resulting mean and
    variance. For rows that are wholly P or wholly Q, these are exactly the Clopper-Pearson limits.
    """
    p, q = parts.weighted[..., 1], parts.weighted[..., 2]
    value = quotient(p, p + q)

    def limits(alpha: float, growth: float) -> tuple[Array, Array]:
        weight = parts.observation_weight(
            lambda s: _scatter(value, s[..., 3], s[..., 4], s[..., 5])
        )
        unseen = unseen_weight(parts, weight) / weight
        _, p, q, pp, pq, qq = np.moveaxis(parts.weighted, -1, 0) * (growth / weight)
        low = _lower_share(p, q, pp, pq, qq, unseen, alpha)
        return low, 1 - _lower_share(q, p, qq, pq, pp, unseen, alpha)

    return Estimate(value, parts.n, limits, (0.0, 1.0))


def _scatter(t: Array, pp: Array, pq: Array, qq: Array) -> Array:
    """The sum of squares of (1 - t) P - t Q, a row's influence on the share t."""
    return np.asarray((1 - t) ** 2 * pp - 2 * t * (1 - t) * pq + t**2 * qq)


def _lower_share(
    p: Array, q: Array, pp: Array, pq: Array, qq: Array, unseen: Array, alpha: float
) -> Array:
    with np.errstate(all="ignore"):
        total = p + q + unseen
        t = np.clip(p / total, 0, 1)
        scatter = np.maximum(_scatter(t, pp, pq, qq), 0) + (t * unseen) ** 2
        # Rows with this variance are most skewed towards 0 when all the others lie at `top`.
        top = np.minimum(t + scatter / (total * t), 1)
        size = t * (top - t) * total**2 / scatter
        a, b = size * t / top, size * (1 - t / top)
        # The incomplete beta function is slow to invert where it is as good as normal.
        large = np.minimum(a, b) > _NEARLY_NORMAL
        exact = top * scipy.special.betaincinv(np.where(large, 1, a), np.where(large, 1, b), alpha)
        normal = t + scipy.special.ndtri(alpha) * np.sqrt(scatter) / total
        return np.asarray(np.nan_to_num(np.where(large, normal, exact), nan=0.0))


def share_of_kinds(*kinds: tuple[Totals, float, float]) -> Estimate:
    """`share`, for a few kinds of row, each given with its amounts P and Q."""

    def limits(alpha: float, growth: float) -> tuple[Array, Array]:
        # The second moments wait until here, because a sweep of cut-offs wants only the values.
        sums = sum(
            rows.sums[..., :1] * np.array([1, p, q, p * p, p * q, q * q]) for rows, p, q in kinds
        )
        return share(Totals(np.asarray(sums))).limits(alpha, growth)

    hits, misses = sum(rows.n * p for rows, p, _ in kinds), sum(rows.n * q for rows, _, q in kinds)
    n = np.asarray(sum(rows.n for rows, _, _ in kinds))
    return Estimate(quotient(hits, hits + misses), n, limits, (0.0, 1.0))


def proportion(hits: Totals, misses: Totals) -> Estimate:
    """A rate, with Clopper-Pearson limits."""
    return share_of_kinds((hits, 1, 0), (misses, 0, 1))


def odds(estimate: Estimate) -> Estimate:
    """sum(P) / sum(Q), from the estimate of their `share`. Undefined where sum(Q) is 0."""
    ratio = estimate.through(lambda t: t / (1 - t))
    return replace(ratio, value=np.where(np.isfinite(ratio.value), ratio.value, np.nan))


def bounded_mean(x: Totals, low: Array | float, high: Array | float) -> Estimate:
    """The mean of a quantity between `low` and `high`. The measures of `x` are 1, x and x²."""
    start = np.asarray(low)[..., None]
    width = np.asarray(high)[..., None] - start
    n, first, second = np.moveaxis(x.sums, -1, 0)
    p = quotient(first - start * n, width)
    pp = quotient(second - 2 * start * first + start**2 * n, width**2)
    parts = Totals(np.stack([n, p, n - p, pp, p - pp, n - 2 * p + pp], axis=-1))
    mean = share(parts).through(lambda t: low + t * np.subtract(high, low))
    return replace(mean, value=quotient(x.weighted[..., 1], x.n))


def unbounded_mean(x: Totals, sd: float, skewness: float = 0.0) -> Estimate:
    """The mean of a quantity with no known range. The measures of `x` are 1, x and x².

    `sd` is the quantity's spread in the whole population. It places the pseudo-observation, so
    that a group whose few values happen to agree does not look certain. `skewness` moves it
    further out on the long side.
    """
    value = quotient(x.weighted[..., 1], x.n)

    def scatter(sums: Array) -> Array:
        return np.asarray(sums[..., 2] - 2 * value * sums[..., 1] + value**2 * sums[..., 0])

    weight = x.observation_weight(scatter)
    size, unseen = x.n / weight, unseen_weight(x, weight)
    variance = quotient(np.maximum(scatter(x.weighted), 0), x.n * (size - 1))
    step = sd * unseen / (x.n + unseen) if sd > 0 else np.full_like(size, np.inf)
    down, up = (step * reach for reach in reaches(REACH, skewness))
    return student(value, x.n, variance, size - 1, down, up)


def reaches(usual: float, skewness: float) -> tuple[float, float]:
    """How many standard deviations below and above the mean the pseudo-observations lie.

    A sample that misses a long tail has too small a mean and variance together. The resulting
    error in a t limit is in proportion to skewness / n, as this allowance is.
    """
    return usual + max(-skewness, 0), usual + max(skewness, 0)


def student(
    value: Array,
    n: Array,
    variance: Array,
    freedom: Array,
    down: Array | float = 0.0,
    up: Array | float = 0.0,
) -> Estimate:
    """Student's t limits, widened by a pseudo-observation that would move the value `down` or `up`.

    With no degree of freedom, or an undefined variance, the limits are infinite.
    """

    def limits(alpha: float, growth: float) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            degrees = (freedom + 1) * growth - 1
            t = -scipy.special.stdtrit(np.where(degrees >= 0.5, degrees, np.nan), alpha)
            steps = np.stack(np.broadcast_arrays(down, up, value)[:2]) / growth
            error, z = np.sqrt(variance / growth + steps**2), -scipy.special.ndtri(alpha)
            # Where the variance comes from rare jumps of one step, the far tail is Poisson's and
            # not Student's. The second term is Cornish and Fisher's allowance for that.
            margin = steps + np.maximum(t * error, z * error + steps * (z**2 - 1) / 3)
            margin = np.where(np.isnan(margin), np.inf, margin)
            return value - margin[0], value + margin[1]

    return Estimate(value, n, limits)
