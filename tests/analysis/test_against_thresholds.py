"""A classifier's decisions are its own."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier

import modeldiff_nb as md
from tests.cases import quick

_, _, TABLE, Y = md.datasets.make_example(3000)
X = TABLE[["x1", "x2", "x3"]]
LINEAR = LogisticRegression().fit(X, Y)


@pytest.mark.parametrize("label", [0, 1])
def test_a_tuned_threshold_is_used_and_saved(label):
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.1, pos_label=label).fit(X, Y)
    report = md.compare(LINEAR, tuned, X, Y, metric="accuracy", config=quick())
    expected = np.mean(tuned.predict(X) != Y) - np.mean(LINEAR.predict(X) != Y)
    assert (report.verdict, report.overall["absolute_delta"]) == ("worse", pytest.approx(expected))
    assert "No difference" not in report.headline
    suite = md.CheckSuite.from_json(report.export_checks([[]]).to_json())
    probabilities = LINEAR.predict_proba(X)
    result = md.evaluate_checks(suite, probabilities, probabilities, X, Y)
    assert (suite.schema_version, result.outcomes[0].loss_delta) == ("4.0", pytest.approx(expected))


def test_ties_are_broken_as_the_model_breaks_them():
    neighbours = KNeighborsClassifier(4).fit(X, Y)
    report = md.compare(LINEAR, neighbours, X, Y, metric="brier", config=quick())
    assert report.metrics["recall"].candidate.value == recall_score(Y, neighbours.predict(X))
    settled = md.compare(
        LINEAR, neighbours, X, Y, metric="brier", thresholds=(0.5, 0.51), config=quick()
    )
    assert settled.metrics["recall"].candidate.value == recall_score(Y, neighbours.predict(X))
    assert "own predict" not in str(settled.warnings)


def test_a_score_function_is_refused_by_name():
    with pytest.raises(TypeError, match="scikit-learn's recall_score, which gives one number"):
        md.compare(LINEAR, LINEAR, X, Y, metric=recall_score)
