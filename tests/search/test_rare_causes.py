"""Evidence, not a share of the table, sets the smallest region; and no finding is padded."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from tests.cases import compare, features, findings, harmed, quick


def shops(rows, levels, seed=0):
    shop = np.random.default_rng(seed + 100).integers(0, levels, rows)
    return features(rows, seed).assign(shop=pd.Categorical(shop).rename_categories("s{}".format))


def local_findings(report):
    return [region.description for region in report.regressions(True) if region.conditions]


@pytest.mark.parametrize("levels", [400, 2000])
def test_the_rarest_of_many_levels_is_named_alone(levels):
    X = shops(80 * levels, levels)
    rarest = X.shop.value_counts().index[-1]
    assert findings(compare(X, 3 * (X.shop == rarest))) == [f'shop = "{rarest}"']


def test_one_of_400_whole_numbers_is_named_alone():
    X = features(32_000).assign(shop=np.random.default_rng(5).integers(1000, 1400, 32_000))
    assert findings(compare(X, 3 * (X.shop == 1234))) == ["shop = 1234"]


@cache
def million():
    rng, rows = np.random.default_rng(1), 1_000_000
    X = pd.DataFrame(rng.random((rows, 3)), columns=list("abc"))
    return X.assign(shop=pd.Categorical(rng.integers(0, 1000, rows)))


@pytest.mark.parametrize(
    "query", ["a > 0.999", "0.412 < b <= 0.413", "shop == 77", "a <= 0.03 and c > 0.967"]
)
def test_a_thousandth_of_a_million_rows_is_found(query):
    X = million()
    cause = X.eval(query).to_numpy()
    (region,) = compare(X, 1.5 * cause).regressions(True)
    found = region.mask(X)
    assert (found & cause).sum() / (found | cause).sum() > 0.95


def test_a_level_whose_error_triples_on_185_rows_is_found():
    X, rng = shops(200_000, 100), np.random.default_rng(7)
    X["shop"] = X.shop.cat.add_categories("small").mask(X.index < 185, "small")
    before = 15 * rng.standard_t(3, len(X))
    after = (before + 4 * rng.normal(size=len(X))) * np.where(X.shop == "small", 3, 1)
    after[185:] *= np.abs(before[185:]).mean() / np.abs(after[185:]).mean()
    report = md.compare_predictions(
        before, after, X, np.zeros(len(X)), "regression", "mae", config=quick()
    )
    assert local_findings(report) == ['shop = "small"']


@pytest.mark.parametrize("floor", [{"min_region_fraction": 0.02}, {"min_region_size": 320}])
def test_a_users_own_floor_holds(floor):
    X = shops(32_000, 400)
    report = compare(X, 3 * (X.shop == "s7"), config=quick(**floor))
    assert report.search.fewest_rows == 320
    assert all(r.discovery_support >= 320 for r in report.regressions() + report.improvements())


def test_levels_beyond_max_categories_are_never_named():
    X = shops(32_000, 400)
    rarest = X.shop.value_counts().index[-1]
    report = compare(X, 3 * (X.shop == rarest), config=quick(max_categories=50))
    assert all(rarest not in c.values for r in report.regressions() for c in r.conditions)


def test_a_list_holds_the_harmed_levels_and_no_others():
    X = shops(32_000, 200)
    report = compare(X, 2 * X.shop.isin(["s3", "s50", "s120"]))
    assert findings(report) == ['shop in {"s120", "s3", "s50"}']


def test_a_range_does_not_bridge_an_unharmed_stretch():
    X = features(20_000)
    report = compare(X, 2 * (X.age.between(30, 36) | X.age.between(41, 47)))
    assert sorted(findings(report)) == ["29 < age ≤ 36", "40 < age ≤ 47"]


@pytest.mark.parametrize("harm", [1, 8, 100])
def test_a_rare_cause_beside_a_common_one_is_its_own_finding(harm):
    X = shops(40_000, 200)
    report = compare(X, (X.plan == "pro") + harm * (X.shop == "s7"))
    assert sorted(findings(report)) == ['plan = "pro"', 'shop = "s7"']


def test_a_far_worse_level_is_not_listed_among_mild_ones():
    X = shops(40_000, 40)
    report = compare(X, X.shop.isin(["s1", "s2", "s3", "s4"]) + 8 * (X.shop == "s7"))
    assert findings(report) == ['shop = "s7"', 'shop in {"s1", "s2", "s3", "s4"}']


@pytest.mark.parametrize(("harmed_levels", "levels"), [(37, 200), (25, 40)])
def test_many_harmed_levels_come_in_lists_that_can_be_read(harmed_levels, levels):
    X = shops(40_000, levels)
    broken = [f"s{index}" for index in range(harmed_levels)]
    regions = compare(X, 2 * X.shop.isin(broken)).regressions(True)
    lists = [condition.values for region in regions for condition in region.conditions]
    assert max(map(len, lists)) <= 10
    assert sorted(level for levels in lists for level in levels) == sorted(broken)


@pytest.mark.parametrize("worst", [["s1"], ["s2", "s3"]])
def test_a_hot_spot_names_only_levels_that_its_finding_holds(worst):
    X = shops(20_000, 12)
    inside = X.shop.isin(["s1", "s2", "s3", "s4", "s5"])
    hot = X.shop.isin(worst)
    (region,) = compare(X, 2 * inside + 2 * hot).regressions(True)
    (condition,) = region.hot_spots[0].conditions
    assert set(condition.values) == set(worst)


def test_a_disaster_in_a_model_that_is_worse_everywhere_is_named():
    X = features(8000)
    before, after, _, y = harmed(X, 0)
    after = y + 3 * (after - y) + 100 * (X.age > 70)
    assert findings(md.compare_predictions(before, after, X, y, config=quick())) == [
        "age > 70",
        "all rows",
    ]


def test_weights_groups_and_time_all_keep_a_rare_cause():
    X = shops(30_000, 100)
    rows = np.arange(len(X))
    for options in (
        {"sample_weight": np.random.default_rng(4).lognormal(0, 0.5, len(X))},
        {"validation_strategy": "group", "groups": rows // 10},
        {"validation_strategy": "time", "time_values": rows},
    ):
        assert local_findings(compare(X, 3 * (X.shop == "s7"), **options)) == ['shop = "s7"']


@pytest.mark.parametrize("metric", ["log_loss", "accuracy"])
def test_a_rare_cause_is_found_where_no_other_prediction_moved(metric):
    X, rng = shops(40_000, 400), np.random.default_rng(8)
    before = rng.beta(0.5, 0.5, len(X)).clip(0.01, 0.99)
    y = rng.random(len(X)) < before
    after = np.where(X.shop == "s7", 1 - before, before)
    report = md.compare_predictions(before, after, X, y, None, metric, config=quick())
    assert findings(report) == ['shop = "s7"']


def test_a_rare_cause_is_not_lost_behind_harm_in_proportion():
    X = shops(40_000, 400)
    before, after, _, y = harmed(X, 0)
    scale = X.income / 20_000
    after = y + 2 * (after - y) * scale + 4 * (X.shop == "s7")
    report = md.compare_predictions(y + (before - y) * scale, after, X, y, config=quick())
    assert local_findings(report) == ['shop = "s7"']


def test_a_version_that_appears_just_before_the_time_boundary_is_named():
    X, time = features(20_000), np.arange(20_000)
    X["version"] = np.where((time > 9850) & (time % 3 == 0), "new", "old")
    report = compare(X, 3 * (X.version == "new"), validation_strategy="time", time_values=time)
    assert local_findings(report) == ['version = "new"']
