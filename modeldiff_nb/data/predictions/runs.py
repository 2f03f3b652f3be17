"""Further fits of the baseline's recipe, with other training seeds."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, InputTypeError
from .outputs import Output
from .scored import Scored
from .scoring import score

FEWEST_RUNS, MOST_RUNS = 3, 100


def named_runs(baseline_runs: Any) -> dict[str, Any]:
    """Return each run under the name that an error would give it."""
    if baseline_runs is None:
        return {}
    if isinstance(baseline_runs, pd.DataFrame | Mapping):
        baseline_runs = [run for _, run in baseline_runs.items()]
    if not isinstance(baseline_runs, list | tuple | np.ndarray):
        raise InputTypeError(
            "baseline_runs must be a list of predictions or of models, but is a "
            f"{type(baseline_runs).__name__}.",
            "baseline_runs",
        )
    if not FEWEST_RUNS <= len(baseline_runs) <= MOST_RUNS:
        raise InputError(
            f"baseline_runs has {len(baseline_runs):,} runs, and takes {FEWEST_RUNS} to "
            f"{MOST_RUNS}. Pass one entry for each further training seed.",
            "baseline_runs",
        )
    return {f"baseline_runs[{index}]": run for index, run in enumerate(baseline_runs)}


def score_runs(
    scored: Scored, y: Any, baseline: Output, runs: Sequence[Output]
) -> tuple[Scored, ...]:
    """Return the baseline paired with each distinct run, scored as the comparison is."""
    spec, distinct = scored.spec, {}
    if spec.thresholds is not None:
        spec = replace(spec, thresholds=(spec.thresholds[0], spec.thresholds[0]))
    for run in runs:
        paired = score(scored.table, y, [baseline, run], spec, scored.weights, scored.dependence)
        if not np.array_equal(paired.baseline, paired.candidate):
            distinct[zlib.crc32(paired.candidate.tobytes())] = paired
    if runs and len(distinct) < FEWEST_RUNS:
        raise InputError(
            f"baseline_runs holds identical predictions: only {len(distinct)} of its {len(runs)} "
            f"runs differ from the baseline and each other, and it takes {FEWEST_RUNS}. Train each "
            "with another seed; a recipe without randomness has no retraining noise to allow for.",
            "baseline_runs",
        )
    return tuple(distinct.values())
