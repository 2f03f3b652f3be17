"""One finding for each cause."""

import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md
from tests.benchmarks.scenarios import PLANTED, planted
from tests.cases import compare, features, findings, harmed, quick

X = features(8000)
OLD, PRO = X.age > 60, X.plan == "pro"


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        (X.age > 40, "age > 40"),
        (X.age.between(31, 45), "30 < age ≤ 45"),
        (X.income > 50_000, "income > 50000"),
        (X.plan.isin(["pro", "team"]), 'plan in {"pro", "team"}'),
        (X.plan != "plus", 'plan ≠ "plus"'),
        (X.score.isna(), "score is missing"),
        (OLD & PRO, 'plan = "pro" and age > 60'),
    ],
)
def test_a_cause_comes_back_once_as_its_own_short_rule(cause, expected):
    assert findings(compare(X, 2 * cause)) == [expected]


@pytest.mark.parametrize("family", [name for name in PLANTED if name != "wide"])
def test_planted_causes_are_recovered(family):
    case = planted(family, seed=500, rows=20_000)
    arguments = case.baseline, case.candidate, case.X, case.y, case.task, case.metric
    masks = [
        r.mask(case.X) for r in md.compare_predictions(*arguments, config=quick()).regressions(True)
    ]
    assert len(masks) == len(case.causes)
    for cause in case.causes:
        assert max((cause & mask).sum() / (cause | mask).sum() for mask in masks) >= 0.8


def test_presence_is_not_imitated_by_a_threshold():
    sparse = X.assign(score=X.score.where(np.arange(len(X)) % 3 == 0))
    assert findings(compare(sparse, 1.0 * sparse.score.notna())) == ["score is present"]


def test_uneven_harm_is_one_wide_finding_with_a_hot_spot():
    (region,) = compare(X, PRO * (1 + 6 * OLD)).regressions(True)
    assert region.description == 'plan = "pro"'
    assert [spot.description for spot in region.hot_spots] == ['plan = "pro" and age > 60']


def test_a_stand_in_feature_is_an_alternative_and_no_second_finding():
    (region,) = compare(X.assign(born=2025 - X.age), 2 * OLD).regressions(True)
    assert [(other.description, other.overlap) for other in region.alternatives] == [
        ("born ≤ 1964", 1)
    ]


def test_causes_that_cancel_where_they_meet_keep_their_own_rules():
    report = compare(X, 2.0 * PRO - 2.0 * X.score.isna())
    assert sorted(findings(report)) == ['plan = "pro"', "score is missing"]


def test_a_better_model_with_a_bug_has_no_mirror_image_of_it():
    before, after, _, y = harmed(X, 1.5 * (OLD & PRO))
    report = md.compare_predictions(
        y + 3 * (before - y), after + 2 * (OLD & PRO), X, y, config=quick()
    )
    assert findings(report) == ['plan = "pro" and age > 60']
    assert [region.description for region in report.improvements(True)] == ["all rows"]


def test_the_two_sides_of_a_bug_are_not_two_improvements():
    before, after, _, y = harmed(X, 6 * (OLD & PRO))
    errors = 4 * (before - y) * X.income / 20_000, (after - y) * X.income / 20_000
    report = md.compare_predictions(y + errors[0], y + errors[1], X, y, config=quick())
    assert findings(report) == ['plan = "pro" and age > 60']
    assert [region.description for region in report.improvements(True)] == ["all rows"]


@pytest.mark.parametrize("scale", [1, X.income / 20_000], ids=["flat", "in proportion"])
def test_uniform_harm_is_all_rows_and_nothing_else(scale):
    before, after, _, y = harmed(X, 0)
    errors = (before - y) * scale, 2 * (after - y) * scale
    assert findings(md.compare_predictions(y + errors[0], y + errors[1], X, y, config=quick())) == [
        "all rows"
    ]


def test_a_local_bug_that_drags_the_average_down_is_not_all_rows():
    report = compare(X, 5 * OLD)
    assert (report.verdict, findings(report)) == ("worse", ["age > 60"])
    assert report.remainder.delta.sign == 0
    assert findings(compare(X, 0.6 + 5 * OLD)) == ["age > 60", "all rows"]


def test_harm_after_the_time_boundary_never_looks_clean():
    time = np.arange(len(X))
    report = compare(X, time >= len(X) / 2, validation_strategy="time", time_values=time)
    assert findings(report) == ["time > 4000"]
    later = md.evaluate_checks(report.export_checks(), *harmed(X, 1), time_values=time + len(X))
    assert later.overall_status == "fail"


def test_a_wholly_broken_slice_is_a_finding_with_a_narrow_interval():
    y = np.ones(len(X))
    (region,) = md.compare_predictions(
        y, 1.0 * ~OLD, X, y, None, "accuracy", config=quick()
    ).regressions(True)
    assert (region.description, region.effect.value) == ("age > 60", 1)
    assert region.effect.low > 0.99
    assert (region.broken, region.fixed) == (region.validation_support, 0)


def test_the_validation_rows_have_no_say_in_the_rules():
    discovers = np.isin(np.arange(len(X)), md.make_split(len(X)).discovery_indices)

    def rules(X, shift):
        report = compare(X, shift)
        regions = [r for r in report.regressions() + report.improvements() if r.conditions]
        return sorted((r.description, r.discovery_support, r.discovery_delta) for r in regions)

    shift = 1.0 * (X.income > 31_234.5) * PRO + X.score.isna()
    other = features(len(X), seed=9).assign(income=lambda X: X.income * 7, plan="new")
    expected = rules(X, shift)
    assert len(expected) == 2
    assert (
        rules(X.where(pd.Series(discovers), other, axis=0), np.where(discovers, shift, 99 * OLD))
        == expected
    )


def test_a_users_own_quantiles_are_the_only_cuts():
    report = compare(X, 2 * (X.income > 24_000), config=quick(quantiles=(0.5,)))
    (condition,) = report.regressions(True)[0].conditions
    discovery = X.income[md.make_split(len(X)).discovery_indices]
    assert (discovery <= condition.value).mean() == pytest.approx(0.5, abs=0.001)


def test_limits_on_depth_and_size_hold():
    report = compare(X, 3 * (OLD & PRO), config=quick(max_depth=1, min_region_fraction=0.28))
    assert report.regressions(True)[0].description == "age > 60"
    assert all(
        len(r.conditions) <= 1 and r.discovery_fraction >= 0.28 for r in report.regressions()
    )


def test_scoring_policies_choose_which_cause_comes_first():
    shift = 6 * (X.age > 77) + 1.2 * (X.plan.isin(["pro", "team"]))

    def only(scoring):
        report = compare(X, shift, config=quick(max_regions=1, max_depth=1, scoring=scoring))
        return next(r for r in report.regressions(True) if r.conditions), report.configuration[
            "scoring"
        ]

    def smallest(effect, share, spread):
        return effect / share

    assert only("total_loss")[0].discovery_fraction > 0.4
    assert only("t_statistic")[0].significant
    region, name = only(smallest)
    assert (region.description, name) == ("age > 77", "custom:smallest")


def test_causes_in_both_directions_have_no_mirror_images():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((8000, 6)), columns=list("abcdef"))
    y, before, after = rng.normal(size=(3, len(X)))
    worse, better = ((X[list(names)] > 0.93).sum(axis=1) for names in ("abc", "def"))
    report = md.compare_predictions(
        y + 0.5 * before + 2 * better, y + 0.5 * after + 2 * worse, X, y, config=quick()
    )
    for regions, names in ((report.regressions(True), "abc"), (report.improvements(True), "def")):
        found = sorted((c.feature, c.operator, c.value) for r in regions for c in r.conditions)
        assert found == [(name, ">", pytest.approx(0.93, abs=0.002)) for name in names]


def test_folds_that_disagree_still_give_what_the_plain_split_finds():
    rng = np.random.default_rng(5)
    X = pd.DataFrame(rng.normal(size=(900, 4)), columns=list("abcd"))
    X["g"] = rng.integers(0, 30, 900).astype(str)
    p = 1 / (1 + np.exp(-1.5 * X.a - X.b))
    rows = p, np.where(X.c + X.d > 0.36, 1 - p, p), X, rng.random(900) < p
    plain = md.compare_predictions(*rows).regressions(True)
    folds = md.compare_stable_predictions(*rows, stability_config=md.StabilityConfig(n_folds=5))
    assert plain[0].conditions
    assert plain[0].description in [region.description for region in folds.regressions(True)]
