"""Models that MLflow has saved and loaded, against their own answers."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_absolute_error

import modeldiff_nb as md
from tests.cases import quick

pytestmark = pytest.mark.filterwarnings("ignore:::mlflow", "ignore::UserWarning")
_, _, X, Y = md.datasets.make_example(600)
NUMBERS = X[["x2", "x1"]]


@pytest.fixture
def mlflow(monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)
    import mlflow

    return mlflow


def loaded(mlflow, flavour, path, **arguments):
    signature = mlflow.models.infer_signature(NUMBERS)
    flavour.save_model(path=path, signature=signature, pip_requirements=[], **arguments)
    return mlflow.pyfunc.load_model(path)


def of_sklearn(mlflow, model, path):
    return loaded(mlflow, mlflow.sklearn, path, sk_model=model, serialization_format="cloudpickle")


def test_a_classifier_gives_its_probabilities(mlflow):
    models = [LogisticRegression(C=c).fit(NUMBERS.to_numpy(), Y) for c in (1, 0.01)]
    pyfuncs = [of_sklearn(mlflow, model, f"m{i}") for i, model in enumerate(models)]
    report = md.compare(*pyfuncs, X, Y, config=quick())
    expected = [log_loss(Y, model.predict_proba(NUMBERS.to_numpy())) for model in models]
    assert [report.overall["baseline"], report.overall["candidate"]] == pytest.approx(expected)
    assert report.models["candidate"].name == "LogisticRegression"


def test_regressors_give_what_mlflow_serves(mlflow):
    y, matrix = X.x1 + Y, xgboost.DMatrix(NUMBERS, X.x1 + Y)
    booster = xgboost.train({"nthread": 1}, matrix, 5)
    booster.best_iteration = 1
    pyfuncs = [
        of_sklearn(mlflow, LinearRegression().fit(NUMBERS, y), "linear"),
        loaded(mlflow, mlflow.xgboost, "boosted", xgb_model=booster),
    ]
    report = md.compare(*pyfuncs, X, y, config=quick())
    expected = [mean_absolute_error(y, model.predict(NUMBERS)) for model in pyfuncs]
    assert [report.overall["baseline"], report.overall["candidate"]] == pytest.approx(expected)


def test_a_model_of_ones_own_is_asked_as_a_function(mlflow):
    class Own(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input, params=None):
            p = 1 / (1 + np.exp(-model_input.x1))
            return pd.DataFrame({"prediction": (p > 0.5) * 1, "p1": p, "p0": 1 - p})

    model = loaded(mlflow, mlflow.pyfunc, "own", python_model=Own())
    report = md.compare(model, model, X, Y, "binary_classification", config=quick())
    assert report.overall["candidate"] == pytest.approx(log_loss(Y, model.predict(NUMBERS).p1))
