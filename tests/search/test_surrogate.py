"""Log loss leads the search for a score's causes, and the score has the last word."""

import numpy as np
import pytest
from scipy.special import expit

import modeldiff_nb as md
from tests.cases import features, findings, quick

X = features(8000)
RNG = np.random.default_rng(3)
SCORE = ((X.age - 50) / 8 + RNG.normal(size=len(X))).to_numpy()
Y = (RNG.random(len(X)) < expit(SCORE)) * 1
BUG = (X.plan == "team").to_numpy()


def found(old, new, metric, **options):
    return findings(
        md.compare_predictions(old, new, X, Y, metric=metric, config=quick(), **options)
    )


@pytest.mark.parametrize("metric", ["recall", "precision", "f1", "roc_auc"])
def test_all_of_a_bug_is_named_though_the_score_falls_in_part_of_it(metric):
    shuffled = np.where(BUG, np.random.default_rng(0).permutation(SCORE), SCORE)
    assert found(expit(SCORE), expit(shuffled), metric) == ['plan = "team"']


def test_a_fall_in_recall_is_found_where_log_loss_improves():
    overeager, mended = expit(SCORE + 2), expit(SCORE + 2 * ~BUG)
    assert found(overeager, mended, "log_loss") == []
    assert found(overeager, mended, "recall") == ['plan = "team"']


def test_a_rise_in_log_loss_that_changes_no_decision_is_not_listed():
    old, overconfident = expit([SCORE, SCORE * np.where(BUG, 5, 1)])
    assert found(old, overconfident, "log_loss") == ['plan = "team"']
    report = md.compare_predictions(old, overconfident, X, Y, metric="f1", config=quick())
    assert report.regressions() == []
