"""The gaps of many alternatives at once, such as one criterion at every cut-off.

`decide` bounds one gap. This gives only the observed gaps, on dense arrays, which makes a million
of them affordable. A test holds the two together.
"""

from dataclasses import dataclass

import numpy as np

from fairaudit.criteria.measurement import Measurement
from fairaudit.judge.rule import Rule
from fairaudit.stats.totals import Array, quotient, run_starts
from fairaudit.tally.groups import Groups


@dataclass(frozen=True)
class Gaps:
    """Each array is by alternative."""

    gap: Array
    """NaN where nothing is left to compare."""
    within: Array
    """Whether the gap is within epsilon."""
    compared: Array
    """How many estimates had a value and something to be held against."""


def gaps_of(measurement: Measurement, groups: Groups, rule: Rule) -> Gaps:
    """The estimates are by group and alternative, unscaled, and held against each other."""
    assert rule.comparison in ("spread", "shortfall") and not measurement.scale
    each = [_by_stratum(series.estimate.value, groups, rule) for series in measurement.series]
    gaps, largest, compared = map(np.concatenate, zip(*each, strict=True))
    gap = np.maximum(np.fmax.reduce(gaps), 0)
    slack = rule.slack(np.fmax.reduce(largest, initial=0.0))
    gap[gap <= slack] = 0
    return Gaps(gap, gap <= rule.epsilon + slack, compared.sum(axis=0))


def _by_stratum(value: Array, groups: Groups, rule: Rule) -> tuple[Array, Array, Array]:
    """By stratum and alternative: the gap, the largest value, and how many values were compared."""
    usable = groups.compared[:, None] & np.isfinite(value)
    value = np.where(usable, value, np.nan)

    def extreme(pick: np.ufunc, among: Array) -> Array:
        return _reduced(pick, among, groups)

    def apart(higher: Array, lower: Array) -> Array:
        return quotient(higher - lower, higher) if rule.ratio else higher - lower

    high, low = extreme(np.fmax, value), extreme(np.fmin, value)
    if groups.reference is None:
        gap = apart(high, low)
    else:
        reference = extreme(np.fmax, np.where(groups.is_reference[:, None], value, np.nan))
        gap = apart(reference, low)
        if rule.comparison == "spread":
            gap = np.fmax(gap, apart(high, reference))
    count = extreme(np.add, usable.astype(np.int32))
    found = (count > 1) & ~np.isnan(gap)
    return np.where(found, gap, np.nan), high, count * found


def _reduced(combine: np.ufunc, by_group: Array, groups: Groups) -> Array:
    if not groups.stratified:
        # Several times faster than `reduceat`, which takes one alternative at a time.
        return np.asarray(combine.reduce(by_group, keepdims=True))
    return combine.reduceat(by_group, run_starts(groups.stratum))
