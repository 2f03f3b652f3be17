"""Comparing several candidates with one baseline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..analysis.candidates import rank_candidates
from ..messages import listed
from ..metrics.losses import CustomLoss
from ..reports.leaderboard import Leaderboard
from ..stats.arrays import whole_number
from .request import Request

MAX_CANDIDATES = 100


def compare_candidates(
    baseline: Any,
    candidates: Mapping[str, Any],
    X: Any,
    y: Any,
    task: str | None = None,
    metric: str | CustomLoss | None = None,
    **options: Any,
) -> Leaderboard:
    """Rank several candidates against one baseline, and show which avoids which regression.

    Parameters
    ----------
    baseline : array-like or model
        Its predictions, or the model itself.
    candidates : dict
        Each candidate's predictions or model, by name. A DataFrame or a list of pairs works too.
    X, y, task, metric
        As for `compare_predictions`.
    **options
        Any keyword of `compare_predictions`. `thresholds` then applies to every candidate.

    Returns
    -------
    Leaderboard

    References
    ----------
    Hansen, Lunde and Nason (2011), "The model confidence set", Econometrica 79(2).

    Examples
    --------
    >>> baseline, buggy, X, y = md.datasets.make_example()
    >>> sound = md.datasets.make_example(bug=False).candidate_predictions
    >>> board = md.compare_candidates(baseline, {"buggy": buggy, "sound": sound}, X, y)
    >>> board.to_frame().index.tolist()
    ['sound', 'buggy']
    """
    named = _by_name(candidates)
    request = Request(baseline, None, X, y, task, metric, are_models=None, **options)
    jobs = request.jobs({f"candidates[{name!r}]": value for name, value in named.items()})
    return rank_candidates(dict(zip(named, jobs.values(), strict=True)), request.progress)


def _by_name(candidates: Any) -> dict[str, Any]:
    pairs = list(candidates.items()) if hasattr(candidates, "items") else candidates
    is_pairs = isinstance(pairs, list | tuple) and all(
        isinstance(p, tuple) and len(p) == 2 for p in pairs
    )
    if not is_pairs or isinstance(candidates, pd.Series):
        raise TypeError("candidates must be a dict such as {'deep': predictions, 'wide': model}.")
    whole_number("The number of candidates", len(pairs), 1, MAX_CANDIDATES)
    if twice := [name for name, n in Counter(str(name) for name, _ in pairs).items() if n > 1]:
        raise ValueError(f"candidates has the name {listed(twice)} twice. Give each its own.")
    return {str(name): value for name, value in pairs}
