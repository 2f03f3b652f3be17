import numpy as np
import pandas as pd
import pytest

import modeldiff_nb as md

QUICK = md.ModelDiffConfig(n_bootstrap=500, n_permutations=500)


def compared(rows, metric, positives=0.5):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(rows, 3))), rng.random(rows) < positives
    old, new = 1 / (1 + np.exp(2.5 - 2.5 * y + rng.normal(size=(2, rows))))
    return md.compare(old, new, X, y, metric=metric, config=QUICK)


def test_the_reach_grows_as_regions_shrink():
    search = compared(40_000, "log_loss").search
    assert search.detectable_if_rare > 3 * search.detectable > 0


@pytest.mark.parametrize("metric", ["precision", "recall", "f1", "roc_auc"])
def test_an_impossible_fall_is_never_stated(metric):
    report = compared(2000, metric, 0.05)
    assert report.search.detectable is None
    assert "a fall in" not in report.summary()


def test_only_a_reach_of_no_use_is_a_doubt():
    for rows, subjects in {600: ["reach in precision"], 20_000: []}.items():
        doubts = compared(rows, "precision", 0.03).doubts
        assert [d.subject for d in doubts if d.subject.startswith("reach")] == subjects
