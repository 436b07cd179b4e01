"""Base rate tracking's largest gap between any two groups that each hold a share of the rows."""

import numpy as np

from fairaudit.result.ideals import ShareGap
from fairaudit.tally.distribution import pinned
from fairaudit.tally.groups import Groups
from fairaudit.tally.joint import error_sketch, joint_of
from fairaudit.tally.plan import LABEL
from fairaudit.tally.scans import Scans, both

SHARES = np.array([0.25, 0.1, 0.05, 0.01])


def share_gaps(groups: Groups) -> Scans[list[ShareGap]]:
    """The mean of each share's highest errors less the mean of its lowest. Any partition serves.

    The rows at a share's end count in part, so that the share is exact.
    """
    plan = groups.plan
    sketch, joint = yield from both(error_sketch(plan), joint_of(groups))
    errors = sketch.distribution
    unit = 1.0 if plan.required()[LABEL].binary else float(joint.labelled.sum().sd(LABEL))
    if not errors.total or not unit > 0:
        return []
    targets = np.concatenate([SHARES, 1 - SHARES]) * errors.total
    cells = yield from pinned(plan.error, errors, targets)
    ends = cells.low[cells.cell_at(targets)]
    gaps = []
    for share, low, high in zip(SHARES, *np.split(ends, 2), strict=True):
        below, above, people = cells[cells.low < low], cells[cells.low > high], share * errors.total
        lowest = low + (below.sums - low * below.weight).sum() / people
        highest = high + (above.sums - high * above.weight).sum() / people
        gaps.append(ShareGap(share=share, gap=max(highest - lowest, 0) / unit))
    return gaps
