"""Each group's own regression line, and how it differs from the reference's: Cleary's details."""

from typing import Any

import numpy as np
import scipy

from fairaudit.criteria.measurement import by_group
from fairaudit.stats.moments import Moments, Sample
from fairaudit.stats.significance import f_test
from fairaudit.stats.totals import Array, quotient
from fairaudit.tally.groups import Groups
from fairaudit.tally.plan import LABEL, SCORE

_TESTS = ("joint_test", "slope_test", "intercept_test")


def line_details(groups: Groups, moments: Moments, residual: Array) -> dict[str, Any]:
    size = moments.totals.n / moments.totals.typical_weight
    sample = moments.sample
    fitted = groups.compared & (sample.variance(SCORE) > 0)
    against = groups.leaders(fitted, moments.totals.n)
    tested = fitted & (against >= 0) & (against != np.arange(len(groups)))
    signed, unsigned = _dmod(sample, moments[against].sample)
    tests = [
        _f_tests(moments[[against[group], group]].sample, size[[against[group], group]])
        if tested[group]
        else dict.fromkeys(_TESTS)
        for group in range(len(groups))
    ]
    error_variance = quotient(
        sample.residual_variance(LABEL, SCORE) * size, np.maximum(size - 2, 0)
    )
    figures = {
        **_line(moments),
        "residual_se": np.sqrt(error_variance) * moments.units[LABEL].scale,
        "mean_residual": residual,
        "against": [groups.names[other] if tested[i] else None for i, other in enumerate(against)],
        "dmod_signed": np.where(tested, signed, np.nan),
        "dmod_unsigned": np.where(tested, unsigned, np.nan),
        **{name: [each[name] for each in tests] for name in _TESTS},
    }
    overall = None if groups.stratified else _f_tests(moments[fitted].sample, size[fitted])
    return {
        "common_line": _line(moments.sum()),
        "under_predicted": list(by_group(groups, {}, groups.compared & (residual > 1e-12))),
        "all_groups": overall,
        "groups": by_group(groups, figures, groups.compared),
        "undefined": "A line needs two different scores, and a test needs some error around the "
        "lines. A group is not tested against itself.",
    }


def _line(moments: Moments) -> dict[str, Array]:
    score, label = moments.units
    with np.errstate(all="ignore"):
        slope = moments.sample.slope(LABEL, SCORE) * label.scale / score.scale
        return {"intercept": moments.mean(LABEL) - slope * moments.mean(SCORE), "slope": slope}


def _f_tests(each: Sample, size: Array) -> dict[str, dict[str, float] | None]:
    """The classical analysis of covariance: one line, parallel lines, and a line for each group."""
    count, n = len(size), size.sum()
    if count < 2:
        return dict.fromkeys(_TESTS)
    together = Sample((each.sums * (size / each.n)[:, None]).sum(axis=0), each.variables)
    separate = float(size @ each.residual_variance(LABEL, SCORE))
    sxx, slope = size * each.variance(SCORE), each.slope(LABEL, SCORE)
    within, common = sxx @ slope / sxx.sum(), together.slope(LABEL, SCORE)
    predicted = together.mean(LABEL) + common * (each.mean(SCORE) - together.mean(SCORE))
    # As differences of residual sums, these gains would lose a digit for every tenfold in rows.
    slopes = float(sxx @ (slope - within) ** 2)
    levels = float(size @ (each.mean(LABEL) - predicted) ** 2 + sxx.sum() * (within - common) ** 2)
    return {
        "joint_test": f_test(slopes + levels, separate, 2 * (count - 1), n - 2 * count),
        "slope_test": f_test(slopes, separate, count - 1, n - 2 * count),
        "intercept_test": f_test(levels, separate + slopes, count - 1, n - count - 1),
    }


def _dmod(focal: Sample, reference: Sample) -> tuple[Array, Array]:
    """Nye and Sackett's (2017) effect sizes, signed and unsigned.

    They average the reference's prediction less the focal group's, over a normal curve with the
    focal group's scores, in standard deviations of the reference's label. A positive sign means
    that the reference's line over-predicts the focal group.
    """
    slope = reference.slope(LABEL, SCORE)
    shift = reference.mean(LABEL) + slope * (focal.mean(SCORE) - reference.mean(SCORE))
    shift = shift - focal.mean(LABEL)
    spread = np.abs(slope - focal.slope(LABEL, SCORE)) * focal.sd(SCORE)
    z = np.clip(quotient(shift, spread), -40, 40)
    folded = spread * np.sqrt(2 / np.pi) * np.exp(-(z**2) / 2) + shift * scipy.special.erf(
        z / np.sqrt(2)
    )
    unsigned = np.where(spread > 0, folded, np.abs(shift))
    return quotient(shift, reference.sd(LABEL)), quotient(unsigned, reference.sd(LABEL))
