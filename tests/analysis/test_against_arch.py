"""The set of best candidates is arch's model confidence set."""

import numpy as np
import pandas as pd
import pytest
from arch.bootstrap import MCS

import modeldiff_nb as md
from tests.cases import features


@pytest.mark.parametrize("seed", range(4))
def test_the_best_set_is_archs(seed):
    rng, n = np.random.default_rng(seed), 800
    shifts = dict(zip("abcde", (0, 0.03, 0.08, 0.15, 0.4), strict=True))
    losses = pd.DataFrame(
        rng.gamma(4, 0.25, (n, 1)) + rng.gamma(2, 0.5, (n, 5)) + list(shifts.values()),
        columns=list(shifts),
    )
    board = md.compare_candidates(np.full(n, 2.0), losses, features(n), np.zeros(n), "regression")
    reference = MCS(losses, size=0.05, reps=4000, block_size=1, bootstrap="circular", seed=seed)
    reference.compute()
    p_values = reference.pvalues["Pvalue"]
    clear = p_values[(p_values - 0.05).abs() > 0.01]  # Nearer the level, resampling noise decides.
    assert len(clear) >= 4
    assert {name: name in board.best for name in clear.index} == (clear > 0.05).to_dict()
