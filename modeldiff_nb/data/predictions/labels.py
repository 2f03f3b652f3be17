"""Class labels, and which column of a model's output belongs to which."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...messages import listed, option, quoted
from ...stats.arrays import Floats, Ints, refuse_rows
from ..tables.columns import Level, as_level, level_order

MAX_CLASSES = 500
Labels = tuple[Level, ...]
RAW_SCORES = (
    "Pass probabilities; for logits or margins, see LogitModel and CalibratedModel. Raw scores "
    "work under the metrics 'roc_auc' and 'average_precision', or a budget such as 'top:500' in "
    f"{option('thresholds')}."
)

_WORD_PAIRS = "no yes, n y, false true, f t, negative positive, neg pos, 0 1, -1 1"


def distinct_labels(y: pd.Series[Any], name: str = "y") -> Labels:
    """Return the labels that occur, sorted."""
    distinct = y.unique()
    if len(distinct) > MAX_CLASSES:
        raise InputError(
            f"{name} has {len(distinct):,} different labels, and the limit is {MAX_CLASSES}. "
            "For a numeric target, pass task='regression', or for its quantiles a metric such as "
            "'pinball:0.1,0.5,0.9'. Several candidates go in a dict, since a list of columns is "
            "one model's.",
            name,
        )
    return in_order(as_labels(distinct))


def as_labels(values: Any) -> Labels:
    """Return labels as JSON scalars; whole floats become integers."""
    levels = map(as_level, values)
    return tuple(int(v) if isinstance(v, float) and v.is_integer() else v for v in levels)


def in_order(labels: Iterable[Level]) -> Labels:
    return tuple(sorted(labels, key=level_order))


def binary_labels(seen: Labels, pos_label: object, columns_known: bool) -> Labels:
    """Return (negative, positive).

    Where both classes' probabilities are given (`columns_known`), the losses do not depend on
    which is called positive, so the later label is, as in scikit-learn.
    """
    if len(seen) > 2:
        raise InputError(
            f"y has {len(seen)} labels ({listed(seen)}), but binary_classification takes two. "
            "Pass task='multiclass_classification' with one probability column a class.",
            "y",
        )
    customary = _customary_pair(seen)
    if pos_label is None:
        if customary or (columns_known and len(seen) == 2):
            return customary or seen
        raise InputError(
            f"y holds {listed(seen)}, and nothing says which is the positive class. "
            f"Pass the label that counts as positive, whose probability any predictions give: "
            f"pos_label={seen[-1]!r} (--pos-label).",
            "y",
        )
    (positive,) = as_labels([pos_label])
    pair = seen if len(seen) == 2 else customary or in_order({*seen, positive})
    if positive not in pair:
        raise InputError(
            f"pos_label is {quoted(positive)}, but y holds {listed(seen)}. Pass one of them.",
            "pos_label",
        )
    if len(pair) == 1:
        raise InputError(
            f"y holds only {quoted(positive)}. Name both labels with {option('classes')}.", "y"
        )
    return pair if pair[1] == positive else pair[::-1]


def _customary_pair(seen: Labels) -> Labels | None:
    pairs: list[Labels] = [(False, True) if isinstance(seen[0], bool) else (0, 1), (-1, 1)]
    for words in _WORD_PAIRS.split(", "):
        pairs += [tuple(style(words).split()) for style in (str.lower, str.title, str.upper)]
    return next((pair for pair in pairs if set(seen) <= set(pair)), None)


def encode_labels(y: pd.Series[Any], labels: Labels, name: str = "y") -> Ints:
    """Return each row's position in `labels`."""
    codes, distinct = pd.factorize(y)
    found = as_labels(distinct)
    if unknown := [label for label in found if label not in labels]:
        raise InputError(
            f"{name} holds {listed(unknown)}, but the classes are {listed(labels)}. "
            "Use the same labels in both.",
            name,
        )
    return np.array([labels.index(label) for label in found], np.int16)[codes]


def probabilities(
    name: str, values: Floats, columns: Labels | None, labels: Labels, binary: bool
) -> Floats:
    """Return the positive class's probability, or a matrix with its columns in `labels` order."""
    fix = RAW_SCORES
    refuse_rows(name, (values < 0) | (values > 1), "a probability outside 0 to 1", fix)
    if binary and values.ndim == 1:
        return values
    columns = columns or in_order(labels)
    if values.ndim == 1:
        raise InputError(
            f"{name} has one number a row, such as the probability of the predicted class, but "
            f"the classes are {listed(labels)}. Pass one probability column a class.",
            name,
        )
    if values.shape[1:] != (len(columns),) or not set(columns) <= set(labels):
        raise InputError(
            f"{name} has shape {values.shape}, but the classes are {listed(labels)}. Pass one "
            f"probability column a class, and name the columns with {option('classes')} if y "
            "lacks some.",
            name,
        )
    # Wide enough for probabilities that a file has rounded to a few digits.
    unnormalised = np.abs(values.sum(axis=1) - 1) > 0.02
    refuse_rows(name, unnormalised, "probabilities that do not sum to 1", fix)
    ordered = np.zeros((len(values), len(labels)))
    ordered[:, [labels.index(label) for label in columns]] = values
    return ordered[:, 1].copy() if binary else ordered
