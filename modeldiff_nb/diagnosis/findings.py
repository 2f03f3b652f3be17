"""Giving each finding its onset and its suspect, and a report its changed inputs."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..data.predictions.scored import Scored
from ..data.tables.horizons import CUTOFFS, HORIZON
from ..data.tables.table import TRUE_CLASS
from ..metrics.rows import HOLD_FIGURES
from ..results.comparison import Comparison
from ..rules.conditions import select
from ..search.config import ModelDiffConfig
from ..stats.arrays import stream
from .behaviour import JUDGED_ROWS, learn_behaviour, some
from .inputs import changed_suspect, input_changes
from .onsets import onset_of
from .suspects import suspect_of

Report = TypeVar("Report", bound=Comparison)


def with_diagnosis(report: Report, scored: Scored, config: ModelDiffConfig) -> Report:
    """Return the report with what broke, as far as the rows in memory show it."""
    regions, table = [*report.regression_regions, *report.segments], scored.table
    worse = [i for i, region in enumerate(regions) if region._is_harm]
    if (inputs := table.changes) is None and not worse:
        return report
    rng = stream(config.random_state, "diagnosis")
    counted = np.ones(len(table), bool) if scored.weights is None else scored.weights > 0
    harmed, behaviour = {}, None
    for i in worse:
        if not select(regions[i].conditions, table).any():  # An engine's sample can lack its rows.
            continue
        since = onset_of(regions[i].conditions, scored, None, config)
        regions[i] = replace(regions[i], _since=since)
        harmed[i] = counted & select([*regions[i].conditions, *filter(None, [since])], table)
    # A loss does not show how a model responds.
    if scored.spec.task not in HOLD_FIGURES and (harmed or inputs):
        no_inputs = (TRUE_CLASS, HORIZON, *CUTOFFS)
        names = [n for n in table.names if n in report.search.features and n not in no_inputs]
        behaviour = learn_behaviour(scored, names, list(harmed.values()), counted, rng)
    for i, finding in harmed.items():
        rows = some(np.flatnonzero(finding), JUDGED_ROWS, rng)
        suspect = changed_suspect(inputs, behaviour, finding, rows) if inputs else None
        if suspect is None and behaviour:
            suspect = suspect_of(behaviour, rows)
        regions[i] = replace(regions[i], suspect=suspect)
    changed = tuple(input_changes(scored, inputs, behaviour, config, rng)) if inputs else None
    count = len(report.regression_regions)
    return replace(
        report,
        regression_regions=regions[:count],
        segments=regions[count:],
        _changed_inputs=changed,
    )
