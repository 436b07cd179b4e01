"""Features at equal scores: the figures, and what is and is not flagged."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.multitest import multipletests

from fairaudit.errors import AuditError
from simulations.features import THROUGH_THE_SCORE, differences, population, rates
from tests.analyses.hidden import applicants, assert_alike, compare

NO_LABEL = {"label": None, "criteria": None, "partitions": ["group"]}


def test_a_numbers_difference_is_the_fixed_effects_coefficient_over_its_sd():
    data = population(0, 4000).round({"score": 1})
    data.loc[::9, "tenure"] = None
    found = compare(data, ["tenure"], NO_LABEL)
    fit = smf.ols("tenure ~ C(score) + group", data).fit(cov_type="HC2")
    [tenure], sd = found.features, data.tenure.std(ddof=0)
    assert (tenure.group, tenure.against, found.exact_match) == ("b", "a", True)
    assert tenure.difference == approx(fit.params["group[T.b]"] / sd)
    assert tenure.value - tenure.against_value == approx(fit.params["group[T.b]"])
    assert tenure.interval == approx(tuple(fit.conf_int().loc["group[T.b]"] / sd), abs=0.01)
    assert tenure.unmatched == approx(
        data.groupby("group", observed=True).tenure.mean().diff()["b"] / sd
    )


@pytest.mark.parametrize("rows", [60, 400, 3000])
def test_at_a_confidence_of_one_less_p_the_interval_ends_at_zero(rows):
    data = population(0, rows).round({"score": 1})
    # In place of the planted quarter of a deviation, a difference of a few standard errors.
    data["tenure"] += (data.group == "b") * data.tenure.std() * (8 / np.sqrt(rows) - 0.25)
    [found] = compare(data, ["tenure"], NO_LABEL).features
    assert 1e-6 < found.p < 0.5
    [again] = compare(data, ["tenure"], NO_LABEL | {"confidence": 1 - found.p}).features
    assert again.interval[0] == approx(0, abs=1e-8)


def test_a_categorys_distance_is_taken_between_score_matched_shares():
    counts = {
        (0.2, "a"): (4, 4, 0),
        (0.2, "b"): (1, 0, 1),
        (0.8, "a"): (0, 2, 0),
        (0.8, "b"): (0, 4, 4),
    }
    rows = [
        (*key, level, 1e6 * n)
        for key, ns in counts.items()
        for level, n in zip("xyz", ns, strict=True)
    ]
    data = pd.DataFrame(rows, columns=["score", "group", "kind", "n"])
    config = NO_LABEL | {
        "dataset": {"weight": "n"},
        "partitions": [{"column": "group", "reference": "a"}],
    }
    [kind] = compare(data, ["kind"], config).features
    # The scores weigh alike. Group a has shares (1/4, 3/4, 0), and group b (1/4, 1/4, 1/2).
    assert kind.difference == approx(0.5, abs=1e-3)
    assert (kind.level, kind.value, kind.against_value) == ("z", approx(0.5), 0)


def test_p_is_adjusted_by_holms_method_and_the_flagged_come_first():
    found = compare(
        population(3, 3000), ["linear", "skewed", "tenure", "channel"], NO_LABEL
    ).features
    adjusted = multipletests([each.p for each in found], method="holm")[1]
    assert [each.p_adjusted for each in found] == approx(adjusted)
    assert [each.flagged for each in found] == [True, True, False, False]
    assert {each.feature for each in found[:2]} == {"tenure", "channel"}


def test_on_a_million_rows_what_follows_the_score_is_not_even_significant():
    found = differences(0, 1_000_000)
    for name in THROUGH_THE_SCORE:
        assert abs(found[name].unmatched) > 0.2
        assert abs(found[name].difference) < 0.01
        assert found[name].p_adjusted > 0.05
    assert found["tenure"].difference == approx(0.25, abs=0.01)
    assert found["channel"].difference == approx(0.1, abs=0.005)


def test_a_billion_peoples_certainty_does_not_flag_what_a_bin_leaves_of_the_score():
    data = population(0, 50_000).assign(n=20_000)
    found = compare(data, ["exact", "step", "band"], NO_LABEL | {"dataset": {"weight": "n"}})
    assert [each.flagged for each in found.features] == [False] * 3


def test_thin_cells_neither_flag_a_category_nor_inflate_its_distance():
    # Uncorrected, 25 values among 50 and 150 people give a distance of about 0.3.
    found = rates(runs=10, rows=200)
    assert found["wrongly flagged"] == 0
    assert found["mean null distance"] < 0.06


def test_a_significant_difference_under_epsilon_is_not_flagged():
    [tenure] = compare(population(0, 5000), ["tenure"], NO_LABEL, epsilon=0.5).features
    assert (tenure.p_adjusted < 0.001, tenure.flagged) == (True, False)


def test_order_batches_and_frequency_weights_change_nothing(monkeypatch):
    data = population(0, 1500).assign(n=np.arange(1500) % 3 + 1)
    columns = ["tenure", "branch", "channel"]
    weighted = compare(data, columns, NO_LABEL | {"dataset": {"weight": "n"}})
    monkeypatch.setattr("fairaudit.engine.local.MOST_ROWS", 700)
    repeated = data.loc[data.index.repeat(data.n)].sample(frac=1, random_state=1)
    assert_alike(weighted, compare(repeated, columns, NO_LABEL))


def test_scaling_sampling_weights_does_not_add_certainty():
    def interval(scale):
        data = population(0, 1500).eval(f"weight = weight * {scale}")
        config = NO_LABEL | {"dataset": {"weight": "weight", "weight_kind": "sampling"}}
        return compare(data, ["tenure"], config).features[0].interval

    assert interval(1000) == approx(interval(1))


def test_groups_that_share_no_score_are_undefined_and_not_a_zero():
    data = population(0, 200).assign(score=lambda rows: 1.0 * (rows.group == "a"))
    [tenure] = compare(data, ["tenure"], NO_LABEL).features
    assert (tenure.difference, tenure.flagged) == (None, False)
    assert "share no score" in tenure.undefined


@pytest.mark.parametrize("config", [{"min_group_size": 150}, {"report": {"suppress_below": 150}}])
def test_a_small_group_has_no_figures(config):
    found = compare(applicants(1000), ["income"], config).features
    assert {e.group: e.value is None for e in found} == {"B": False, "C": False, "D": True}


def test_within_strata_each_group_is_held_against_its_own_stratums_reference():
    data = applicants(4000).eval("tenure = draw + (sex == 'F') * (product == 'car')")
    partition = {"column": "sex", "within": "product", "reference": "M"}
    found = compare(data, ["tenure"], {"partitions": [partition]}).features
    assert {e.stratum: e.flagged for e in found} == {"car": True, "card": False, "home": False}


def test_what_is_left_out_or_pooled_is_said():
    data = applicants(2000).assign(town=lambda rows: "town " + rows.age.astype(str))
    partitions = ["sex", {"column": "age", "continuous": True}]
    found = compare(data, ["sex", "town"], {"partitions": partitions, "criteria": None})
    assert [each.feature for each in found.features] == ["town"]
    assert [note.split(",")[0] for note in found.notes] == [
        '"age" is continuous',
        '"sex" is not compared on "sex"',
        '"town" has over 30 values',
    ]


def test_an_unknown_partition_and_a_missing_score_are_errors():
    with pytest.raises(AuditError, match='names "sex"'):
        compare(applicants(50), ["age"], partitions=["sex"])
    with pytest.raises(AuditError, match="features analysis needs a score"):
        compare(applicants(50), ["age"], {"score": None, "criteria": None, "decision": "label"})
