"""Our numbers against R's, frozen in reference.json, on the tutorials' data."""

import json
import runpy
from pathlib import Path

import pytest

from modeldiff_nb import stats

HERE = Path(__file__).parent
CASES = runpy.run_path(str(HERE / "cases.py"))
R = json.loads((HERE / "reference.json").read_text())


@pytest.mark.parametrize("r", R["chicago"])
def test_chicago_ridership_equals_dm_test(r):
    errors = CASES["chicago"]()
    test = stats.diebold_mariano_test(errors.baseline, errors.candidate, r["horizon"], r["power"])
    assert [test.statistic, test.p_value] == pytest.approx([r["statistic"], r["p"]], rel=1e-9)


def test_iris_cannot_tell_15_neighbours_from_1():
    scores, r = CASES["iris"](), R["iris"]
    test = stats.corrected_t_test(scores.candidate - scores.baseline, 135, 15)
    assert [test.statistic, test.p_value] == pytest.approx([r["statistic"], r["p"]], rel=1e-9)
    assert [test.effect.low, test.effect.high] == pytest.approx(r["interval"], rel=1e-9)
    assert test.effect.sign == 0
