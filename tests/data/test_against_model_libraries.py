"""Real models of each library, against their own `predict`."""

from functools import partial

import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import IsolationForest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss, make_scorer, mean_absolute_error
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import modeldiff_nb as md
from modeldiff_nb.data.models.asking import predict
from tests.cases import quick

BINARY, MULTICLASS = "binary_classification", "multiclass_classification"
_, _, FEATURES, Y = md.datasets.make_example(600)
X = FEATURES.rename(columns={"x3": "net income"}).astype({"plan": "category"})
NUMBERS = X.drop(columns="plan")
SCORE = X.x1 - 2 * X.x2 + 2 * (X.plan == "pro") + Y
THREE = pd.cut(SCORE, [-99, 0, 2, 99], labels=False).to_numpy()
TARGETS = {BINARY: Y, MULTICLASS: THREE, "regression": SCORE}
WORDS = np.array(["churn", "stay"])[Y]
CATBOOST = {"iterations": 5, "verbose": 0, "thread_count": 1, "allow_writing_files": False}


def rearranged(table):
    """Yield a table with its columns and levels reversed and one more column, in both libraries."""
    table = table.iloc[:, ::-1].assign(extra=1.5)
    if "plan" in table:
        table["plan"] = pd.Categorical(table.plan, ["pro", "plus", "basic"])
    yield table
    yield pl.from_pandas(table)


def output(model, table, task=None):
    return predict("candidate", model, table, task, None)


def assert_predicts(model, expected, table=X, task=None):
    for variant in rearranged(table):
        for given in {None, task}:
            assert output(model, variant, given).values == pytest.approx(expected, abs=1e-6)


def lightgbm_booster(table, y, **settings):
    settings |= {"verbose": -1, "num_threads": 1}
    return lightgbm.train(settings, lightgbm.Dataset(table, y), 5)


def xgboost_booster(table, y, **settings):
    matrix = xgboost.DMatrix(table, y, enable_categorical=True)
    return xgboost.train(settings | {"nthread": 1}, matrix, 5), matrix


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        (BINARY, {"objective": "binary"}),
        (MULTICLASS, {"objective": "softmax", "num_class": 3}),
        ("regression", {"objective": "l1"}),
    ],
)
def test_a_lightgbm_booster(task, settings):
    booster = lightgbm_booster(X, TARGETS[task], **settings)
    loaded = lightgbm.Booster(model_str=booster.model_to_string())
    for model in (booster, loaded, booster.predict, md.FunctionModel(booster.predict)):
        assert_predicts(model, booster.predict(X), task=task)


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        (BINARY, {"objective": "binary:logistic"}),
        (MULTICLASS, {"objective": "multi:softprob", "num_class": 3}),
        ("regression", {"objective": "reg:squarederror"}),
    ],
)
def test_an_xgboost_booster(task, settings):
    booster, matrix = xgboost_booster(X, TARGETS[task], **settings)
    for model in (booster, booster.predict):
        assert_predicts(model, booster.predict(matrix), task=task)


def test_lightgbm_takes_text_for_the_categories_that_it_was_fitted_on():
    table = X.assign(plan=pd.Categorical(X.plan, ["pro", "basic", "plus"]))
    booster = lightgbm_booster(table, SCORE)
    text = X.astype({"plan": str})
    for variant in (text, pl.from_pandas(text)):
        assert output(booster, variant).values == pytest.approx(booster.predict(table))


def test_an_xgboost_booster_that_predicts_labels_gives_their_probabilities():
    booster, matrix = xgboost_booster(X, THREE, objective="multi:softmax", num_class=3)
    values = output(booster, X).values
    assert np.array_equal(values.argmax(axis=1), booster.predict(matrix))
    assert values.sum(axis=1) == pytest.approx(1, abs=1e-6)


def test_a_margin_is_refused_and_the_advice_works():
    booster, matrix = xgboost_booster(X, Y, objective="binary:logitraw")
    with pytest.raises(TypeError, match=r"'binary:logitraw'.*LogitModel\(model.predict\)"):
        output(booster, X)
    assert_predicts(md.LogitModel(booster.predict), expit(booster.predict(matrix)))
    calibrated = md.CalibratedModel(booster.predict, X[:300], Y[:300])
    assert calibrated.predictions(X[300:]).shape == (300, 2)
    with pytest.raises(TypeError, match="objective 'regression', which gives no probabilities"):
        output(lightgbm_booster(X, Y, objective="l2"), X, BINARY)
    binary = lightgbm_booster(X, Y, objective="binary")
    assert_predicts(md.LogitModel(partial(binary.predict, raw_score=True)), binary.predict(X))


@pytest.mark.parametrize("fitted_on", [NUMBERS, NUMBERS.to_numpy()], ids=["frame", "array"])
@pytest.mark.parametrize("table", [NUMBERS, NUMBERS.to_numpy()], ids=["frame", "array"])
def test_without_names_on_both_sides_columns_go_by_position(fitted_on, table):
    light = lightgbm_booster(fitted_on, SCORE)
    extreme, matrix = xgboost_booster(fitted_on, SCORE)
    cat = catboost.CatBoostRegressor(**CATBOOST).fit(fitted_on, SCORE)
    ols = sm.OLS(SCORE.to_numpy(), sm.add_constant(fitted_on)).fit()
    assert output(light, table).values == pytest.approx(light.predict(fitted_on))
    assert output(extreme, table).values == pytest.approx(extreme.predict(matrix))
    assert output(cat, table).values == pytest.approx(cat.predict(fitted_on))
    assert output(ols, table).values == pytest.approx(np.asarray(ols.fittedvalues))


def test_columns_that_cannot_be_matched_are_refused():
    for fit in (lightgbm_booster, lambda table, y: sm.OLS(y, table).fit()):
        with pytest.raises(ValueError, match=r"candidate was fitted on 'x1'.* which X lacks"):
            output(fit(NUMBERS, Y), NUMBERS.add_prefix("new_"))
        with pytest.raises(ValueError, match="fitted on 3 columns, and X has 4"):
            output(fit(NUMBERS.to_numpy(), Y), NUMBERS.assign(extra=1))


@pytest.mark.parametrize("task", list(TARGETS))
@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
def test_scikit_learn_wrappers_alone_and_in_a_pipeline(library, task):
    classifier, regressor, settings = {
        "lightgbm": (lightgbm.LGBMClassifier, lightgbm.LGBMRegressor, {"verbose": -1}),
        "xgboost": (xgboost.XGBClassifier, xgboost.XGBRegressor, {"enable_categorical": True}),
        "catboost": (catboost.CatBoostClassifier, catboost.CatBoostRegressor, CATBOOST),
    }[library]
    more = {"cat_features": ["plan"]} if library == "catboost" else {"n_estimators": 5, "n_jobs": 1}
    kind = regressor if task == "regression" else classifier
    model = kind(**settings, **more).fit(X, TARGETS[task])
    expected = model.predict(X) if task == "regression" else model.predict_proba(X)
    for wrapped in (model, make_pipeline("passthrough", model)):
        assert_predicts(wrapped, expected, task=task)
    if task != "regression":
        assert np.array_equal(output(model, X).own_labels, model.predict(X).ravel())


def test_a_search_around_catboost_and_its_general_class():
    search = GridSearchCV(catboost.CatBoostRegressor(**CATBOOST), {"depth": [2]}, cv=2)
    assert_predicts(search.fit(NUMBERS, SCORE), search.predict(NUMBERS), NUMBERS, "regression")
    general = catboost.CatBoost(CATBOOST | {"loss_function": "Logloss"}).fit(NUMBERS, Y)
    assert_predicts(general, general.predict(NUMBERS, "Probability"), NUMBERS, BINARY)


@pytest.mark.parametrize(
    ("task", "kind"),
    [
        (BINARY, sm.Logit),
        (BINARY, partial(sm.GLM, family=sm.families.Binomial())),
        (MULTICLASS, sm.MNLogit),
        ("regression", sm.OLS),
    ],
)
@pytest.mark.parametrize("prepend", [True, False])
def test_statsmodels_with_an_added_constant(task, kind, prepend):
    design = sm.add_constant(NUMBERS, prepend=prepend)
    results = kind(TARGETS[task], design).fit(disp=0)
    expected = np.asarray(results.predict(design))
    for table in (NUMBERS, design):
        assert_predicts(results, expected, table, task)
    assert_predicts(results.predict, expected, NUMBERS, task)


@pytest.mark.parametrize(
    ("task", "kind"), [(BINARY, smf.logit), (MULTICLASS, smf.mnlogit), ("regression", smf.ols)]
)
def test_statsmodels_with_a_formula(task, kind):
    results = kind("y ~ x1 + I(x1 ** 2) + plan", FEATURES.assign(y=TARGETS[task])).fit(disp=0)
    assert_predicts(results, np.asarray(results.predict(FEATURES)), FEATURES, task)
    with pytest.raises(TypeError, match="needs named columns"):
        output(results, NUMBERS.to_numpy())


@pytest.mark.parametrize("y", [Y == 1, np.array(["no", "yes"])[Y]])
def test_a_binomial_glm_of_labels_is_not_reversed(y):
    of_labels = smf.glm("y ~ x1", X.assign(y=y), family=sm.families.Binomial()).fit()
    logit = smf.logit("y ~ x1", X.assign(y=Y)).fit(disp=0)
    report = md.compare(logit, of_labels, X, y, config=quick())
    assert report.overall["candidate"] == pytest.approx(log_loss(Y, logit.predict(X)))


def test_a_multinomial_logit_keeps_its_order_of_classes():
    y = pd.Series(pd.Categorical.from_codes(THREE, ["low", "mid", "high"]))
    results = sm.MNLogit(y, sm.add_constant(NUMBERS)).fit(disp=0)
    report = md.compare(results, results, X, y, config=quick())
    assert report.overall["candidate"] == pytest.approx(-results.llf / len(y))


def test_statsmodels_that_cannot_predict_from_x_alone():
    counts = sm.GLM(THREE, NUMBERS, family=sm.families.Poisson(), exposure=1 + Y)
    with pytest.raises(ValueError, match="offset or exposure"):
        output(counts.fit(), X)
    plain = sm.GLM(THREE, NUMBERS, family=sm.families.Poisson()).fit()
    assert_predicts(plain, np.asarray(plain.fittedvalues))
    logged = smf.ols("np.log1p(y) ~ x1", X.assign(y=THREE)).fit()
    with pytest.raises(ValueError, match=r"predicts np.log1p\(y\).*pass model.predict"):
        output(logged, X)
    assert_predicts(logged.predict, np.asarray(logged.fittedvalues))
    with pytest.raises(TypeError, match="is not fitted"):
        output(counts, X)
    with pytest.raises(TypeError, match="compare_forecasts"):
        output(sm.tsa.AutoReg(SCORE, 1).fit(), X)


def test_models_of_different_libraries_are_compared():
    booster = lightgbm_booster(X, SCORE)
    cat = catboost.CatBoostRegressor(**CATBOOST, random_seed=4).fit(NUMBERS, SCORE)
    report = md.compare(booster, cat, next(rearranged(X)), SCORE, config=quick())
    expected = mean_absolute_error(SCORE, booster.predict(X))
    assert report.overall["baseline"] == pytest.approx(expected)
    expected = mean_absolute_error(SCORE, cat.predict(NUMBERS))
    assert report.overall["candidate"] == pytest.approx(expected)
    assert report.models["candidate"].random_state == {"random_seed": 4}


@pytest.mark.parametrize(
    "fit",
    [
        lambda model: model.fit(NUMBERS, WORDS),
        lambda model: make_pipeline(StandardScaler(), model).fit(NUMBERS, WORDS),
        lambda model: GridSearchCV(make_pipeline(model), {}, cv=2).fit(NUMBERS, WORDS),
        lambda model: FrozenEstimator(model.fit(NUMBERS, WORDS)),
    ],
)
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"threshold": 0.1}, (0.1, "stay")),
        ({"threshold": 0.1, "pos_label": "churn"}, (0.1, "churn")),
        ({"threshold": "auto"}, (0.5, "stay")),
        ({"threshold": 0.1, "response_method": "decision_function"}, (None, None)),
    ],
)
def test_a_fixed_threshold_is_found(fit, settings, expected):
    model = fit(FixedThresholdClassifier(LogisticRegression(), **settings))
    found = output(model, X)
    assert (found.threshold, found.threshold_label) == expected
    assert np.array_equal(found.own_labels, model.predict(NUMBERS))


@pytest.mark.parametrize("label", ["churn", "stay"])
def test_a_tuned_threshold_is_found_with_its_scorers_class(label):
    scoring = make_scorer(f1_score, pos_label=label)
    model = TunedThresholdClassifierCV(LogisticRegression(), scoring=scoring, cv=2)
    found = output(model.fit(NUMBERS, WORDS), X)
    assert (found.threshold, found.threshold_label) == (model.best_threshold_, label)


def test_thresholds_set_after_fitting_are_found():
    fitted = LogisticRegression().fit(NUMBERS, Y)
    assert output(FixedThresholdClassifier(fitted, threshold=0.2), X).threshold == 0.2
    cat = catboost.CatBoostClassifier(**CATBOOST).fit(NUMBERS, Y)
    assert output(cat, X).threshold is None
    cat.set_probability_threshold(0.4)
    assert output(cat, X).threshold == 0.4


def test_a_classifier_that_breaks_ties_its_own_way_gives_its_labels():
    model = KNeighborsClassifier(4).fit(NUMBERS, Y)
    found = output(model, X)
    assert np.array_equal(found.own_labels, model.predict(NUMBERS))
    assert not np.array_equal(found.own_labels, found.values[:, 1] >= 0.5)
    assert found.threshold is None


@pytest.mark.parametrize("levels", [pl.Enum(["pro", "basic", "plus"]), pl.Categorical])
def test_xgboost_fitted_on_polars_categories(levels):
    model = xgboost.XGBRegressor(n_estimators=5, n_jobs=1, enable_categorical=True)
    table = pl.from_pandas(FEATURES).cast({"plan": levels})
    expected = model.fit(table, SCORE.to_numpy()).predict(table)
    assert output(model, table[:, ::-1]).values == pytest.approx(expected)


CODES = NUMBERS.assign(
    shop=np.array([35, 10, 20])[THREE], size=np.array([3, 1, 2])[X.plan.cat.codes]
)
AS_CATEGORIES = CODES.astype({"shop": "category", "size": "category"})
SMALL = {"n_estimators": 5, "n_jobs": 1}


def fitted_models(table):
    """Yield a model of each library, and its own predictions for the table that it knows."""
    booster, matrix = xgboost_booster(table, SCORE)
    yield booster, booster.predict(matrix)
    categories = list(table.select_dtypes("category"))
    scaler = make_column_transformer((StandardScaler(), ["x1"]), remainder="passthrough")
    for model in (
        lightgbm_booster(table, SCORE),
        lightgbm.LGBMRegressor(**SMALL, verbose=-1).fit(table, SCORE),
        xgboost.XGBRegressor(**SMALL, enable_categorical=True).fit(table, SCORE),
        catboost.CatBoostRegressor(**CATBOOST, cat_features=categories).fit(table, SCORE),
        make_pipeline(
            scaler.set_output(transform="pandas"),
            xgboost.XGBRegressor(**SMALL, enable_categorical=True),
        ).fit(table, SCORE),
        smf.ols("y ~ shop + size", table.assign(y=SCORE)).fit(),
    ):
        yield model, np.asarray(model.predict(table))


@pytest.mark.parametrize("categories", [[], ["size"], ["shop"]])
def test_a_model_gets_the_values_that_it_was_fitted_on(categories):
    for model, expected in fitted_models(CODES.astype(dict.fromkeys(categories, "category"))):
        for table in (CODES, AS_CATEGORIES, CODES.astype({"shop": "category"})):
            assert output(model, table).values == pytest.approx(expected, abs=1e-6)


def test_codes_reach_a_model_that_was_fitted_on_an_array_or_is_wrapped():
    matrix = xgboost.DMatrix(
        CODES.to_numpy(), SCORE, feature_types=list("qqqcq"), enable_categorical=True
    )
    booster = xgboost.train({"nthread": 1}, matrix, 5)
    assert output(booster, AS_CATEGORIES).values == pytest.approx(booster.predict(matrix))
    inner = xgboost.XGBClassifier(**SMALL, enable_categorical=True)
    model = CalibratedClassifierCV(inner, cv=2).fit(CODES, Y)
    assert output(model, AS_CATEGORIES).values == pytest.approx(model.predict_proba(CODES))


def test_text_is_refused_where_a_model_was_fitted_on_numbers():
    booster, _ = xgboost_booster(X.assign(plan=X.plan.cat.codes), SCORE)
    with pytest.raises(ValueError, match="fitted on numbers in 'plan'"):
        output(booster, X)


def test_a_booster_that_stopped_early_predicts_at_its_best_iteration():
    model = xgboost.XGBRegressor(learning_rate=1, early_stopping_rounds=5, n_jobs=1)
    model.fit(NUMBERS[:300], SCORE[:300], eval_set=[(NUMBERS[300:], SCORE[300:])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert_predicts(model.get_booster(), model.predict(NUMBERS), NUMBERS)


@pytest.mark.parametrize("kind", [catboost.CatBoost, lambda s: catboost.CatBoostRegressor(**s)])
@pytest.mark.parametrize("loss", ["Poisson", "Tweedie:variance_power=1.5", "LogLinQuantile"])
def test_catboost_predicts_on_the_scale_of_its_target(kind, loss):
    model = kind(CATBOOST | {"loss_function": loss}).fit(NUMBERS, THREE + 1)
    expected = np.exp(model.predict(NUMBERS, prediction_type="RawFormulaVal"))
    for wrapped in (model, make_pipeline("passthrough", model)):
        assert_predicts(wrapped, expected, NUMBERS, "regression")


def test_classes_that_were_fitted_against_the_rest_sum_to_one():
    light = lightgbm.LGBMClassifier(**SMALL, objective="ovr", verbose=-1).fit(NUMBERS, THREE)
    cat = catboost.CatBoostClassifier(**CATBOOST, loss_function="MultiClassOneVsAll")
    cat.fit(NUMBERS, THREE)
    for model, owner in ((light, light), (light.booster_, light), (cat, cat)):
        own = owner.predict_proba(NUMBERS)
        assert_predicts(model, own / own.sum(axis=1, keepdims=True), NUMBERS)


def test_the_margins_of_pairs_of_classes_are_not_taken_for_classes():
    def calibrated(shape):
        model = make_pipeline(SVC(decision_function_shape=shape)).fit(NUMBERS[:200], THREE[:200])
        result = md.CalibratedModel(model, NUMBERS[200:400], THREE[200:400])
        assert model[-1].decision_function_shape == shape
        return result.predictions(NUMBERS[400:])

    assert calibrated("ovo") == pytest.approx(calibrated("ovr"))


def test_rankers_are_refused_by_name_in_other_tasks():
    queries = np.arange(600) // 10
    light = lightgbm.LGBMRanker(**SMALL, verbose=-1).fit(NUMBERS, THREE, group=[10] * 60)
    extreme = xgboost.XGBRanker(**SMALL).fit(NUMBERS, THREE, qid=queries)
    cat = catboost.CatBoost(CATBOOST | {"loss_function": "YetiRank"})
    cat.fit(NUMBERS, THREE, group_id=queries)
    for model in (light, light.booster_, extreme, extreme.get_booster(), cat):
        for task in (None, "regression"):
            with pytest.raises(TypeError, match="is a ranker"):
                output(model, NUMBERS, task)


@pytest.mark.parametrize("method", ["platt", "isotonic"])
def test_models_without_a_target_are_refused_by_name_and_the_advice_works(method):
    with pytest.raises(TypeError, match="is a clustering"):
        output(KMeans(2, n_init=1, random_state=0).fit(NUMBERS), NUMBERS)
    forest = IsolationForest(n_estimators=10, random_state=0).fit(NUMBERS)
    with pytest.raises(TypeError, match="is an outlier detector"):
        output(forest, NUMBERS)
    odd = forest.predict(NUMBERS) == -1
    calibrated = md.CalibratedModel(forest, NUMBERS[:300], odd[:300], method)
    assert np.mean((calibrated.predictions(NUMBERS[300:])[:, 1] > 0.5) == odd[300:]) > 0.95


def test_statsmodels_after_its_data_was_removed():
    design, words = sm.add_constant(NUMBERS), pd.Series(np.array(["x", "a", "m"])[THREE])
    of_arrays = sm.OLS(SCORE.to_numpy(), design.to_numpy()).fit()
    named, summarised = sm.OLS(SCORE, design).fit(), sm.MNLogit(words, design).fit(disp=0)
    summarised.summary()
    for results in (of_arrays, summarised):
        expected = np.asarray(results.predict(design))
        results.remove_data()
        assert output(results, NUMBERS).values == pytest.approx(expected)
    assert output(summarised, NUMBERS).columns == ("a", "m", "x")
    named.remove_data()
    with pytest.raises(ValueError, match=r"lost the names of its columns in remove_data\(\)"):
        output(named, NUMBERS)
