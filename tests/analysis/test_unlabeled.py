"""A serving bug is caught before any outcome is known."""

import numpy as np
import pytest
from scipy.special import expit, logit

import modeldiff_nb as md
from tests.cases import features, quick, three_classes

X = features(6000)
RNG = np.random.default_rng(4)
SCORE = ((X.age - 50) / 15 + RNG.normal(size=len(X))).to_numpy()
NOISE = RNG.normal(0, 0.15, len(X))
BUG = (X.plan == "team").to_numpy()
OLD, SOUND, BUGGY = expit([SCORE, SCORE + NOISE, SCORE + NOISE - 1.5 * BUG])


def changes(old=OLD, new=BUGGY, rows=X, **options):
    return md.compare_unlabeled(old, new, rows, config=quick(), **options)


def named(report):
    return [region.description for region in report.regions(significant_only=True)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "flip_rate"},
        {"sample_weight": X.age, "validation_strategy": "group", "groups": X.index // 4},
        {"validation_strategy": "time", "time_values": X.index // 10},
    ],
)
def test_a_bug_is_named_once_and_becomes_a_check_without_labels(options):
    report = changes(**options)
    assert (named(report), report.doubts) == (['plan = "team"'], ())
    rows = {
        name: value
        for name, value in options.items()
        if name not in ("metric", "validation_strategy")
    }
    suite = md.CheckSuite.from_json(report.export_checks(max_loss_increase=0.1).to_json())
    assert md.evaluate_checks(suite, OLD, BUGGY, X, None, **rows).overall_status == "fail"
    md.evaluate_checks(suite, OLD, SOUND, X, **rows).raise_for_status(strict=True)


def test_a_check_on_movement_suggests_no_tolerance_that_a_sound_retrain_would_fail():
    suite = changes().export_checks().with_check(metric="flip_rate", limit=0.5)
    assert suite.with_suggested_tolerances() == suite
    result = md.evaluate_checks(suite, OLD, SOUND, X)
    assert result.noise_chance is None
    assert [outcome.suggested_tolerance for outcome in result.outcomes] == [None, None]
    assert result.outcomes[0].explanation.startswith("The prediction shift is 0.0")


def test_it_says_how_far_and_which_way_and_never_judges(tmp_path):
    report = changes(segments=["plan"])
    (region,), judged = report.regions(True), np.zeros(len(X), bool)
    judged[md.make_split(len(X)).validation_indices] = True
    rows = BUG & judged
    assert region.validation_delta == pytest.approx(np.abs(BUGGY - OLD)[rows].mean())
    assert region.metrics["mean_prediction"].difference.value == pytest.approx(
        (BUGGY - OLD)[rows].mean()
    )
    lost = np.sum((OLD >= 0.5) & (BUGGY < 0.5) & rows)
    assert [(f.baseline, f.candidate, f.rows) for f in region.flips] == [(1, 0, lost), (0, 1, 0)]
    assert [segment.significant for segment in report.segments] == [False, False, False, True]
    said = (
        f"{report.summary()}{report.to_markdown()}{report._repr_html_()}{report.regions()}".lower()
    )
    assert not any(word in said for word in ("better", "worse", "regression", "improvement"))
    report.to_json(tmp_path / "changes.json")
    assert md.load_report(tmp_path / "changes.json") == report


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (OLD, SOUND, []),
        (OLD, expit(logit(OLD) - 1), ["all rows"]),
        (OLD, OLD * 0.8, []),
        (OLD, 1 - (1 - OLD) * 0.8, []),
        (np.exp(SCORE), np.exp(SCORE + NOISE), []),
        (np.exp(SCORE), np.exp(SCORE) * 1.2, []),
        (np.exp(SCORE), np.exp(SCORE) + 3 + NOISE, ["all rows"]),
    ],
)
def test_predictions_that_move_alike_everywhere_single_out_no_region(old, new, found):
    assert named(changes(old, new)) == found


def test_a_small_region_must_move_further_than_a_broad_one():
    def found(rows, factor):
        return named(changes(SCORE, SCORE + np.sign(NOISE) * np.where(rows, factor, 1)))

    small = X.age >= X.age.max()
    assert found(BUG, 2.4) == ['plan = "team"']
    assert (found(BUG, 1.4), found(small, 2.4)) == ([], [])
    assert len(found(small, 4)) == 1


def test_models_values_labels_and_several_classes_work():
    def model(rows):
        return rows.income.to_numpy()

    assert named(changes(model, lambda rows: model(rows) * np.where(rows.age > 70, 2, 1))) == [
        "age > 70"
    ]
    words = [np.where(p >= 0.5, "yes", "no") for p in (OLD, BUGGY)]
    assert (changes(*words).metric, named(changes(*words))[0][:13]) == (
        "flip_rate",
        'plan = "team"',
    )
    before, _, rows, _ = three_classes()
    after = np.where((rows.plan == "pro").to_numpy()[:, None], before[:, ::-1], before)
    assert named(changes(before, after, rows)) == ['plan = "pro"']


def test_what_needs_outcomes_is_refused_by_name():
    for options in ({"metric": "recall"}, {"margin": 0.1}, {"slice_on_target": True}):
        with pytest.raises(ValueError, match="outcomes"):
            changes(**options)
    with pytest.raises(ValueError, match="compare_unlabeled"):
        md.compare_predictions(OLD, BUGGY, X, np.where(BUG, np.nan, 1))
    with pytest.raises(ValueError, match="y is missing"):
        md.evaluate_checks(
            md.CheckSuite("binary_classification", "brier").with_check(), OLD, BUGGY, X
        )


def test_a_large_move_comes_before_a_small_move_of_predictions_near_zero():
    small, large = (X.age < 26).to_numpy(), (X.age > 76).to_numpy()
    old = np.exp(SCORE)
    new = old * np.exp(NOISE / 3) * np.select([small, large], [2, 1.6], 1)
    assert named(changes(old, new, task="regression")) == ["age > 76", "age ≤ 25"]


def test_noise_may_grow_away_from_the_middle_but_a_cap_is_found():
    rows, old = X.assign(score=SCORE), 100 + 10 * SCORE
    retrained = old + NOISE * (1 + 10 * np.abs(SCORE))
    assert named(changes(old, retrained, rows)) == []
    (capped,) = named(changes(old, np.minimum(retrained, 115), rows))
    assert capped.startswith("score > 1.")


def noisy_fits(count):
    """Fits of a recipe that is unsure of one plan, so that any two differ most there."""
    noises = np.random.default_rng(5).normal(0, np.where(BUG, 0.6, 0.1), (count, len(X)))
    return list(SCORE + noises)


def test_baseline_runs_tell_a_noisy_region_from_a_broken_one():
    old, new, *runs = noisy_fits(6)
    assert named(changes(old, new)) == ['plan = "team"']
    sound = changes(old, new, baseline_runs=runs)
    sound.raise_for_status()
    assert sound.regions()[0].note == "within retraining noise"
    assert "further than reseeding" in sound.headline
    assert sound.to_markdown().startswith("### Within retraining noise")
    assert "Regions within retraining noise" in sound.summary()
    with pytest.raises(md.InputError, match="mismatch_rate asks"):
        changes(old, new, baseline_runs=runs, metric="mismatch_rate")
    assert named(changes(old, new + 1.5 * BUG, baseline_runs=runs)) == ['plan = "team"']


def test_baseline_runs_excuse_a_noisy_segment_and_no_broken_one():
    old, new, *runs = noisy_fits(6)

    def moved(candidate, **options):
        report = changes(old, candidate, segments=["plan"], **options)
        return [segment.name for segment in report.segments if segment.significant]

    assert moved(new) == moved(new + 1.5 * BUG, baseline_runs=runs) == ['plan = "team"']
    assert moved(new, baseline_runs=runs) == []


@pytest.mark.parametrize("shuffled", [1, 3])
def test_runs_in_another_row_order_are_refused_without_labels(shuffled):
    old, new, *runs = noisy_fits(6)
    runs[:shuffled] = [run[::-1] for run in runs[:shuffled]]
    with pytest.raises(md.InputError, match=r"baseline_runs\[[012]\] differs from the baseline"):
        changes(old, new, baseline_runs=runs)
