"""Predictions that are class labels, not probabilities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...doubts import CLEAR_Z, Doubt
from ...errors import InputError
from ...messages import listed
from ...metrics.rows import MULTICLASS
from ...stats.arrays import Floats, Ints
from .labels import Labels, as_labels, distinct_labels, encode_labels
from .loss_spec import LossSpec
from .outputs import Output

_FEW_TIES = 0.01  # Ties at the threshold in so few rows barely move the metrics table.


def with_labels_recognised(outputs: Sequence[Output], task: str, seen: Labels) -> list[Output]:
    """Return the outputs, with each vector of numbers or digits that can only be labels as such."""
    is_text = all(isinstance(label, str) for label in seen)
    vectors = [o for o in outputs if o.labels is None and o.values.ndim == 1 and is_whole(o.values)]
    beyond_probabilities = any(o.values.min() < 0 or o.values.max() > 1 for o in vectors)
    if task != MULTICLASS:
        # Zeros and ones are probabilities too, unless the other model shows another coding.
        if not beyond_probabilities:
            return list(outputs)
        known = {_as_number(label) for label in seen}
        vectors = [o for o in vectors if set(np.unique(o.values).tolist()) <= known]
    spelled = {_as_number(label): label for label in seen} if is_text else {}

    def labelled(output: Output) -> Output:
        labels = pd.Series(output.values.astype(np.int64))
        return replace(
            output, labels=labels.map(lambda v: spelled.get(v, v)) if spelled else labels
        )

    return [labelled(o) if any(o is vector for vector in vectors) else o for o in outputs]


def is_whole(values: Floats) -> bool:
    return all(np.array_equal(part, np.rint(part)) for part in (values[:100], values))


def _as_number(label: Any) -> float | None:
    try:
        return float(label)
    except ValueError:
        return None


def predicted_classes(output: Output, seen: Labels) -> Labels:
    """Return the classes that an output knows of: its columns', or the labels that it holds."""
    if output.labels is None:
        return output.columns or ()
    predicted = distinct_labels(output.labels, output.name)
    if seen and not set(predicted) & set(seen) and len({*predicted, *seen}) > 2:
        raise InputError(
            f"{output.name} holds {listed(predicted)}, but y holds {listed(seen)}. "
            "Pass probabilities, or labels that are spelled as in y.",
            output.name,
        )
    return (*predicted, *seen)


def one_hot(output: Output, labels: Labels, binary: bool) -> Floats:
    """Return predicted labels as probabilities of 0 and 1."""
    positions = encode_labels(pd.Series(output.labels), labels, output.name)
    return positions.astype(np.float64) if binary else np.eye(len(labels))[positions]


def stray_label_doubts(output: Output, seen: Labels) -> Iterator[Doubt]:
    """Yield a doubt if many predicted labels are ones that no row has."""
    if output.labels is None or len(seen) < 2:
        return
    stray = output.labels[~output.labels.isin(seen)]
    if len(stray) > CLEAR_Z**2:
        yield Doubt(
            "predictions",
            f"The output of {output.role} holds {listed(stray.unique().tolist())} in "
            f"{len(stray):,} rows, and y never does. Check that both spell the classes alike.",
            subject=f"stray labels of {output.role}",
            size=len(stray) / len(output.labels),
        )


def own_positions(output: Output, labels: Labels) -> Ints:
    """Return the position of each label that a model itself predicts, or -1 for a stray one."""
    codes, distinct = pd.factorize(np.ravel(output.own_labels))
    return pd.Index(labels, dtype=object).get_indexer(pd.Index(as_labels(distinct)))[codes]


def with_own_cut(output: Output, scores: Floats, spec: LossSpec) -> Output:
    """Return a two-class output with the threshold that its own labels show, if not the usual one.

    H2O cuts where F1 is best, and a forest gives a tie at 0.5 to its first class.
    """
    is_settled = output.threshold is not None or spec.threshold != LossSpec.threshold
    if is_settled or output.own_labels is None or not spec.labels:
        return output
    positions = own_positions(output, spec.labels)
    below, above = scores[positions == 0].max(initial=0), scores[positions == 1].min(initial=1)
    if positions.min() < 0 or below >= above or below < spec.threshold <= above:
        return output
    few_ties = below == spec.threshold and np.mean(scores == below) < _FEW_TIES
    if few_ties and not spec.definition.uses_threshold:
        return output
    cut = above if above < spec.threshold else np.nextafter(output.precision(below), 1)
    return replace(output, threshold=float(cut), threshold_label=spec.labels[1])
