import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

import modeldiff_nb as md
from tests.cases import quick

(_, _, TRAIN, Y_TRAIN), (_, _, SPARE, Y_SPARE), (_, _, TEST, Y) = (
    md.datasets.make_example(1500, random_state=seed) for seed in range(3)
)
NUMBERS = ["x1", "x2", "x3"]
BASELINE = LogisticRegression(random_state=7).fit(TRAIN[["x1"]], Y_TRAIN)


def candidate_loss(model, X=TEST, **options):
    return md.compare(BASELINE, model, X, Y, config=quick(), **options).overall["candidate"]


def test_a_pipeline_with_text_labels_works_and_its_seeds_are_reported():
    words = np.array(["stay", "churn"])
    encode = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    pipeline = make_pipeline(encode, LogisticRegression(random_state=3)).fit(TRAIN, words[Y_TRAIN])
    simple = LogisticRegression().fit(TRAIN[["x1"]], words[Y_TRAIN])
    report = md.compare(simple, pipeline, TEST, words[Y], config=quick(), pos_label="churn")
    assert report.overall["candidate"] == pytest.approx(
        log_loss(words[Y], pipeline.predict_proba(TEST))
    )
    assert report.verdict == "better"
    assert "logisticregression__random_state=3" in report.summary()


def test_each_model_is_mapped_by_its_own_classes():
    class Reversed:
        classes_ = (1, 0)

        def predict_proba(self, X):
            return BASELINE.predict_proba(X[["x1"]])[:, ::-1]

    assert md.compare(BASELINE, Reversed(), TEST, Y, config=quick()).identical


def test_models_get_the_type_that_came_in_and_cannot_change_it():
    seen, X = [], TEST[NUMBERS].to_numpy(copy=True)

    def vandal(X):
        seen.append(type(X))
        X[:] = 0
        return X[:, 0]

    md.compare(LinearRegression().fit(X, Y), vandal, X, Y, "regression", config=quick())
    assert seen == [np.ndarray]
    assert np.array_equal(X, TEST[NUMBERS])


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match="baseline was fitted on 'x1'"):
        md.compare(BASELINE, BASELINE, TEST.drop(columns="x1"), Y)


def test_a_bare_margin_is_refused_with_the_way_to_calibrate():
    with pytest.raises(TypeError, match=r"margin is not a probability.*CalibratedModel"):
        candidate_loss(LinearSVC().fit(TRAIN[NUMBERS], Y_TRAIN))


@pytest.mark.parametrize(("ours", "theirs"), [("platt", "sigmoid"), ("isotonic", "isotonic")])
def test_calibration_matches_scikit_learn_and_is_recorded(ours, theirs):
    margin = LinearSVC().fit(TRAIN[NUMBERS], Y_TRAIN)
    model = md.CalibratedModel(margin, SPARE, Y_SPARE, ours)
    reference = CalibratedClassifierCV(FrozenEstimator(margin), method=theirs).fit(
        SPARE[NUMBERS], Y_SPARE
    )
    assert model.predictions(TEST) == pytest.approx(
        reference.predict_proba(TEST[NUMBERS]), abs=1e-4
    )
    report = md.compare(BASELINE, model, TEST, Y, config=quick())
    assert report.to_dict()["models"]["candidate"]["adapter"].startswith(f"calibrated by {ours}")
    with pytest.raises(ValueError, match="Calibrate on separate rows"):
        md.compare(BASELINE, model, SPARE, Y_SPARE)


def test_lightgbm_as_a_classifier_a_function_and_a_logit():
    X = TEST.astype({"plan": "category"})
    model = lightgbm.LGBMClassifier(n_estimators=15, verbose=-1, n_jobs=1)
    model.fit(TRAIN.astype({"plan": "category"}), Y_TRAIN)
    expected = pytest.approx(log_loss(Y, model.predict_proba(X)))
    assert candidate_loss(model, X) == expected
    assert candidate_loss(md.FunctionModel(model.booster_.predict), X) == expected
    assert candidate_loss(md.LogitModel(lambda X: model.predict(X, raw_score=True)), X) == expected
    assert candidate_loss(model.booster_, X, task="binary_classification") == expected


def test_xgboost_with_three_classes_as_a_classifier_and_as_logits():
    y_train, y = (pd.cut(X.x1 + X.x2, [-9, -1, 1, 9], labels=False) for X in (TRAIN, TEST))
    model = xgboost.XGBClassifier(n_estimators=8, n_jobs=1).fit(TRAIN[NUMBERS], y_train)
    logits = md.LogitModel(lambda X: model.predict(X[NUMBERS], output_margin=True))
    report = md.compare(model, logits, TEST, y, config=quick())
    expected = pytest.approx(log_loss(y, model.predict_proba(TEST[NUMBERS])), rel=1e-5)
    assert (report.overall["baseline"], report.overall["candidate"]) == (expected, expected)
    assert report.task == "multiclass_classification"
    assert "logits turned into probabilities" in report.models["candidate"].adapter
