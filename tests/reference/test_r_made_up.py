"""Our numbers against R's, frozen in reference.json, on the cases in made_up.json."""

import json
from pathlib import Path

import pytest

from modeldiff_nb import stats
from modeldiff_nb.stats.multiplicity import benjamini_hochberg, holm

HERE = Path(__file__).parent
CASES = json.loads((HERE / "made_up.json").read_text())
R = json.loads((HERE / "reference.json").read_text())


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-14)


@pytest.mark.parametrize(
    ("name", "r"),
    [("errors", r) for r in R["diebold_mariano"]]
    + [("alternating_errors", r) for r in R["bartlett"]],
)
def test_diebold_mariano_equals_dm_test(name, r):
    errors = CASES[name]["baseline"], CASES[name]["candidate"]
    test = stats.diebold_mariano_test(*errors, r["horizon"], r["power"])
    assert [test.statistic, test.p_value] == close([r["statistic"], r["p"]])
    assert ("Bartlett" in test.method) == (r["weights"] == "bartlett")


@pytest.mark.parametrize("name", CASES["scores"])
def test_delong_equals_proc(name):
    case, r = CASES["scores"][name], R["delong"][name]
    test = stats.delong_test(case["y"], case["baseline"], case["candidate"])
    assert [test.statistic, test.p_value] == close([r["statistic"], r["p"]])
    assert test.effect.value == close(r["difference"])
    assert [test.effect.low, test.effect.high] == close(r["interval"])


@pytest.mark.parametrize("r", R["mcnemar"])
def test_mcnemar_and_the_sign_test_equal_binom_test(r):
    before = [1] * r["broken"] + [0] * r["fixed"] + [1, 1, 0]
    after = [0] * r["broken"] + [1] * r["fixed"] + [1, 1, 0]
    test = stats.mcnemar_test(before, after)
    assert test.p_value == close(r["p"])
    assert [test.odds_ratio.low, test.odds_ratio.high] == close(r["odds_interval"])
    differences = [a - b for a, b in zip(after, before, strict=True)]
    assert stats.sign_test(differences).p_value == close(r["p"])
    # mcnemar.test only approximates the exact test, with an error that shrinks as 1/n.
    assert test.p_value == pytest.approx(r["approximate_p"], abs=0.1 / (r["broken"] + r["fixed"]))


@pytest.mark.parametrize("r", R["wilson"])
def test_wilson_equals_prop_test(r):
    estimate = stats.wilson_interval(r["successes"], r["n"], r["confidence"])
    assert [estimate.low, estimate.high] == close(r["interval"])


def test_corrections_equal_p_adjust():
    assert benjamini_hochberg(CASES["p_values"]) == close(R["benjamini_hochberg"])
    assert holm(CASES["p_values"]) == close(R["holm"])
