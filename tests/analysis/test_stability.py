import numpy as np
import pytest

import modeldiff_nb as md
from modeldiff_nb.stability import repeats
from modeldiff_nb.storage.migrations import REPORT_VERSIONS
from tests.benchmarks.scenarios import null
from tests.cases import features, findings, harmed, quick

X = features()
SHIFT = 2 * (X.age > 65) + 2 * (X.plan == "pro") * (X.age <= 40) + 2 * X.score.isna()


def stable(X=X, shift=SHIFT, settings=None, **options):
    settings = settings or md.StabilityConfig(n_resamples=6)
    return md.compare_stable_predictions(
        *harmed(X, shift), config=quick(), stability_config=settings, **options
    )


def test_a_real_cause_recurs_with_its_ranges():
    report = stable(shift=1.0 * (X.income > 30_000))
    (region,) = report.regressions()
    assert (region.selection_frequency, region.sign_consistency, region.triage) == (
        1,
        1,
        "unclassified",
    )
    low, high = region.discovery_delta_range
    assert low < region.discovery_delta < high
    assert all(abs(c.value - 30_000) < 1500 for c in region.threshold_ranges[0])
    data = report.to_dict()
    assert (
        data["schema_version"],
        data["regression_regions"][0]["stability"]["total_resamples"],
    ) == (REPORT_VERSIONS[-1], 6)


def test_a_region_that_few_repeats_find_is_dropped_unless_the_plain_search_finds_its_harm():
    def kept(frequency, sign):
        settings = md.StabilityConfig(
            n_resamples=12, subsample_fraction=0.3, min_selection_frequency=frequency
        )
        baseline, candidate, *rows = harmed(X, 0.33 * (X.age > 65))
        models = (baseline, candidate)[::sign]
        report = md.compare(*models, *rows, config=quick(), stability_config=settings)
        regions = report.regressions() if sign > 0 else report.improvements()
        return {r.description: r.selection_frequency for r in regions if r.conditions}

    assert 0 < max(kept(0, -1).values()) < 1
    assert kept(1, -1) == {}
    plain = findings(md.compare(*harmed(X, 0.33 * (X.age > 65)), config=quick()))
    assert list(kept(1, 1)) == plain != []


def test_known_checks_triage_the_regressions():
    known = md.CheckSuite("regression", "mae").with_check([("age", ">", 64)]).with_check(name="All")
    report = stable(known_checks=known)
    triage = {region.description: region.triage for region in report.regressions()}
    assert triage == {
        "age > 65": "known",
        "score is missing": "partially_covered",
        'plan = "pro" and age ≤ 40': "new",
    }
    assert report.triage_counts == {"known": 1, "partially_covered": 1, "new": 1, "unclassified": 0}
    assert report.regressions()[0].matched_check_ids == (known.checks[0].id,)


@pytest.mark.parametrize(("strategy", "argument"), [("group", "groups"), ("time", "time_values")])
def test_subsamples_and_folds_keep_groups_and_times_whole(monkeypatch, strategy, argument):
    unit, seen = np.arange(len(X)) // 20, []
    original = repeats._picks

    def spy(discovery, scope, repeat):
        seen.append(np.bincount(unit[discovery.rows[scope]]))
        return original(discovery, scope, repeat)

    monkeypatch.setattr(repeats, "_picks", spy)
    for settings in (md.StabilityConfig(n_resamples=3), md.StabilityConfig(n_folds=3)):
        stable(settings=settings, validation_strategy=strategy, **{argument: unit})
    assert len(seen) == 8  # Three repeats of each kind, and one ordinary search with each.
    assert all(set(sizes) <= {0, 20} for sizes in seen)
    if strategy == "time":
        assert all(np.count_nonzero(np.diff(sizes)) <= 2 for sizes in seen)


def test_cross_validation_scores_every_row_out_of_fold(tmp_path):
    small = features(700)
    report = stable(small, 1.5 * (small.age > 60), md.StabilityConfig(n_folds=5))
    (region,) = report.regressions()
    assert (findings(report), region.selected_resamples) == (["age > 60"], 5)
    assert region.validation_support == (small.age > 60).sum()
    assert "out-of-fold" in region.effect.caution
    report.to_json(tmp_path / "r.json")
    assert md.load_report(tmp_path / "r.json") == report


def test_the_comparisons_seed_makes_the_folds_unless_the_settings_have_one(monkeypatch):
    small, made, original = features(300), [], repeats._folds

    def spy(*arguments):
        made.append(original(*arguments))
        return made[-1]

    def folds(settings, **options):
        report = stable(small, 0, md.StabilityConfig(n_folds=2, **settings), **options)
        return report.split["random_state"], made[-1].tolist()

    monkeypatch.setattr(repeats, "_folds", spy)
    default, seeded = folds({}), folds({}, random_state=7)
    assert (default[0], seeded[0]) == (2026, 7)
    assert seeded[1] != default[1]
    assert folds({"random_state": 7}) == seeded
    assert folds({"random_state": 2026}, random_state=7) == default


def test_five_folds_find_what_one_split_finds():
    small = [part[:5000] for part in md.datasets.make_example()]
    settings = md.StabilityConfig(n_folds=5)
    expected = findings(md.compare_predictions(*small))
    assert expected == ["x1 > 0.6 and x2 ≤ −0.4"]
    assert findings(md.compare_stable_predictions(*small, stability_config=settings)) == expected


def test_a_rare_cause_recurs():
    large = features(60_000).assign(shop=np.arange(60_000) % 997)
    (region,) = stable(large, 3 * (large.shop == 7)).regressions(True)
    assert (region.description, region.selection_frequency) == ("shop = 7", 1)


def test_cross_validation_rarely_raises_a_false_alarm():
    cases = (null("skewed", seed, rows=500) for seed in range(15))
    options = {"config": quick(), "stability_config": md.StabilityConfig(n_folds=3)}
    reports = [
        md.compare_stable_predictions(c.baseline, c.candidate, c.X, c.y, **options) for c in cases
    ]
    assert sum(bool(r.regressions(True) + r.improvements(True)) for r in reports) <= 3


def test_models_go_through_the_same_path():
    before, after, _, y = harmed(X, SHIFT)
    options = {"config": quick(), "stability_config": md.StabilityConfig(n_resamples=6)}
    assert findings(
        md.compare_stable(lambda _: before, lambda _: after, X, y, **options)
    ) == findings(stable())


@pytest.mark.parametrize("groups", [8, 12])
def test_folds_of_too_few_groups_are_no_pass(groups):
    X = features(6000)
    shift, folds = 2 * (X.age > 77), md.StabilityConfig(n_folds=5)
    old, new, _, y = harmed(X, 0)
    new = y + (new - y) / 3 + shift
    report = md.compare(old, new, X, y, groups=X.index % groups, stability_config=folds)
    assert (report.verdict, report.overall_status) == ("better", "inconclusive")
