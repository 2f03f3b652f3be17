"""Compatibility with modeldiff-ml, used only through its public interface."""

import inspect
import json

import modeldiff as theirs
import numpy as np
import pytest

import modeldiff_nb as ours
from tests.cases import features, harmed

X = features(1500).assign(member=lambda X: X.index % 3 == 0)
REGRESSION = harmed(X, 2 * ((X.age > 60) & (X.plan == "pro")) + X.member)
BINARY = ours.datasets.make_example(3000)
CASES = [
    (REGRESSION, "regression", "mae"),
    (REGRESSION, "regression", "rmse"),
    (BINARY, "binary_classification", "log_loss"),
    (BINARY, "binary_classification", "accuracy"),
]
SMALL = {"beam_width": 5, "n_bootstrap": 100, "n_permutations": 200}


def compare(package, arguments, *names, **options):
    return package.compare_predictions(
        *arguments, *names, config=package.ModelDiffConfig(**SMALL), **options
    )


def key_paths(data, prefix=""):
    if isinstance(data, list):
        return {path for item in data[:1] for path in key_paths(item, prefix)}
    if not isinstance(data, dict):
        return set()
    return {
        p
        for key, value in data.items()
        for p in {f"{prefix}.{key}", *key_paths(value, f"{prefix}.{key}")}
    }


@pytest.mark.parametrize(("arguments", "task", "metric"), CASES)
@pytest.mark.parametrize("writer", [theirs, ours])
def test_a_suite_gives_the_same_outcomes_in_both(writer, arguments, task, metric, tmp_path):
    report = compare(writer, arguments, task, metric)
    suite = report.export_checks(
        [r for r in report.regressions() if r.conditions], max_loss_increase=0.2
    )
    suite = suite.with_check_settings(suite.checks[-1].id, min_samples=150)
    suite.to_json(tmp_path / "suite.json")
    if (writer, metric) == (ours, "rmse"):  # It would take the tolerance for a squared error.
        with pytest.raises(ValueError, match="schema"):
            theirs.evaluate_checks(tmp_path / "suite.json", *arguments)
        return
    expected, found = (
        p.evaluate_checks(tmp_path / "suite.json", *arguments) for p in (theirs, ours)
    )
    assert found.overall_status == expected.overall_status
    for a, b in zip(expected.outcomes, found.outcomes, strict=True):
        assert (b.id, b.support_count, b.status) == (a.id, a.support_count, a.status)
        assert b.loss_delta == pytest.approx(a.loss_delta)
    assert key_paths(expected.to_dict()) <= key_paths(found.to_dict())


def test_our_policy_loads_there_and_what_it_would_misread_is_refused():
    suite = ours.CheckSuite("regression", "mae").with_check([("age", ">", 60)])
    careful = suite.with_decision_policy(ours.CheckDecisionPolicy("confidence", 0.9))
    assert theirs.CheckSuite.from_json(careful.to_json()).decision_policy.confidence_level == 0.9
    with pytest.raises(ValueError, match="schema"):
        theirs.CheckSuite.from_json(ours.CheckSuite("regression", "mae", weighted=True).to_json())


SPLITS = [
    {},
    {"validation_strategy": "group", "groups": np.arange(1500) // 5},
    {"validation_strategy": "time", "time_values": np.arange(1500)},
    {
        "validation_strategy": "explicit",
        "discovery_indices": range(700),
        "validation_indices": range(700, 1500),
    },
]


@pytest.mark.parametrize(
    ("case", "split"), [*((case, {}) for case in CASES[1:]), *((CASES[0], s) for s in SPLITS)]
)
def test_our_report_has_all_its_keys_and_the_same_overall_figures(case, split):
    expected, found = (json.loads(compare(p, *case, **split).to_json()) for p in (theirs, ours))
    expected["improvement_regions"] = []  # Which regions are found differs on purpose.
    assert key_paths(expected) <= key_paths(found)
    for name in ("overall", "prediction_diagnostics"):
        assert {key: found[name][key] for key in expected[name]} == pytest.approx(expected[name])


def test_our_stability_report_has_all_its_keys():
    expected, found = (
        p.compare_stable_predictions(
            *REGRESSION,
            "regression",
            "mae",
            config=p.ModelDiffConfig(**SMALL),
            stability_config=p.StabilityConfig(n_resamples=3),
        ).to_dict()
        for p in (theirs, ours)
    )
    assert key_paths(expected | {"improvement_regions": []}) <= key_paths(found)


def test_its_names_and_attributes_are_ours_too():
    assert set(theirs.__all__) - {"__version__"} <= set(ours.__all__)
    for name in (
        "compare",
        "compare_predictions",
        "evaluate_checks",
        "make_split",
        "ModelDiffConfig",
        "CheckSuite",
    ):
        wanted, offered = (
            list(inspect.signature(getattr(p, name)).parameters) for p in (theirs, ours)
        )
        assert set(wanted) <= set(offered)

    def objects(package):
        report = compare(package, REGRESSION, "regression", "mae")
        suite = report.export_checks()
        result = package.evaluate_checks(suite, *REGRESSION)
        region = report.regressions()[0]
        return (
            report,
            region,
            region.conditions[0],
            suite,
            suite.checks[0],
            result,
            result.outcomes[0],
            package.make_split(100),
        )

    for a, b in zip(objects(theirs), objects(ours), strict=True):
        assert [name for name in dir(a) if not name.startswith("_") and not hasattr(b, name)] == []
