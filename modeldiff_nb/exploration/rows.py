"""A region's own rows, worst first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.predictions.scored import Scored
from ..inference.describing import Describer
from ..metrics.rows import MODELS, MULTICLASS, PRECOMPUTED, RANKING, ModelRows
from ..stats.arrays import Ints


def worst_first(scored: Scored, rows: Ints, most: int | None = None) -> Ints:
    """Return the table's `rows` by falling delta, or only the first `most` of them."""
    gains = -scored.delta.take(rows)
    if most is not None and most < len(rows):
        worst = gains <= np.partition(gains, most)[most]
        rows, gains = rows[worst], gains[worst]
    return rows[np.argsort(gains, kind="stable")[:most]]


def frame_of(describer: Describer, rows: Ints, features: Sequence[str]) -> pd.DataFrame:
    """Return the target, both predictions, the losses and some features, on the user's index.

    Only a mean loss has one for each row. Where the rows were split,
    `used_for` says which side each is on.
    """
    scored = describer.sample.scored
    figures: dict[str, Any] = {}
    if scored.pair.labelled and scored.spec.task != PRECOMPUTED:
        y = scored.y[rows]
        figures["relevant_items" if scored.spec.task == RANKING else "y"] = (
            y if scored.spec.is_regression else scored.labels_of(y)
        )
    for name, model in zip(MODELS, scored.pair.models, strict=True):
        figures |= _predictions(name, model, scored, rows)
    figures["delta"] = scored.delta[rows]
    metric = scored.metric
    if metric.additive and not metric.is_movement and scored.columns.denominator is None:
        figures["baseline_loss"] = scored.baseline_loss[rows]
        figures["candidate_loss"] = scored.candidate_loss[rows]
    if describer.sample.rows is not None:
        figures["used_for"] = _sides(describer, rows)
    frame = scored.table.frame.iloc[rows][list(features)]
    frame = frame.rename(columns={name: f"{name} (feature)" for name in figures})
    own = pd.DataFrame(figures, index=frame.index)
    return pd.concat([own.reset_index(drop=True), frame.reset_index(drop=True)], axis=1).set_axis(
        own.index
    )


def _predictions(name: str, model: ModelRows, scored: Scored, rows: Ints) -> dict[str, Any]:
    if scored.spec.task == RANKING:
        return {f"{name}_ndcg": model.predictions[rows]}
    if model.flags is not None:
        return {name: model.predictions[rows], f"{name}_flagged": model.flags[rows]}
    if scored.spec.task != MULTICLASS and not model.only_labels:
        ends = (min(model.quantiles), max(model.quantiles)) if model.quantiles else ()
        quantiles = {f"{name}_q{level:g}": model.quantiles[level][rows] for level in ends}
        return {name: model.predictions[rows], **quantiles}
    columns = {name: scored.labels_of(model.predicted_labels[rows])}
    if scored.pair.labelled and not model.only_labels:
        columns[f"{name}_p_true"] = model.predictions[rows, scored.y[rows]]
    return columns


def _sides(describer: Describer, rows: Ints) -> np.ndarray:
    side = np.zeros(len(describer.sample.scored.y), np.int8)
    if describer.discovery_rows is not None:
        side[describer.discovery_rows] = 1
    side[describer.sample.rows] = 2
    return np.array(["neither", "discovery", "validation"], object)[side[rows]]
