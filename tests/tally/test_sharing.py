"""Partitions that share a tally get the figures that each would get alone."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from fairaudit.tally import sharing
from tests.tables import audit, table

PARTITIONS = ["a", "b", ["c", "a"], "d", ["b", "d", "a"], "one"]


@pytest.mark.parametrize("cells", [1, 3000, 1 << 17])
@pytest.mark.parametrize("combinations", [1, 12, 256])
def test_each_groups_figures_are_its_own_however_partitions_are_packed(
    monkeypatch, cells, combinations
):
    monkeypatch.setattr(sharing, "MOST_CELLS", cells)
    monkeypatch.setattr(sharing, "MOST_COMBINATIONS", combinations)
    random, rows = np.random.default_rng(1), 4000
    columns = {name: random.integers(0, size, rows) for size, name in enumerate("abcd", 2)}
    score = random.random(rows).round(2)
    data = table(**columns, one="x", s=score, y=(random.random(rows) < score).astype(int))
    data = data[(data.a != 1) | (data.c != 2)]

    found = audit(data, score="s", label="y", partitions=PARTITIONS, criteria=[]).groups

    expected = [
        (list(map(str, key)), len(own), approx(own.s.mean()), approx(roc_auc_score(own.y, own.s)))
        for partition in PARTITIONS
        for key, own in data.groupby(np.atleast_1d(partition).tolist())
    ]
    assert [(g.key, g.rows, g.metrics["mean_score"], g.metrics["auc"]) for g in found] == expected
