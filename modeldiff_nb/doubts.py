"""Reasons to distrust a result, as distinct from mere notes."""

from __future__ import annotations

from dataclasses import dataclass

# The z-score from which a test raises a doubt. A dozen such tests then trouble fewer than one
# clean run in a hundred.
CLEAR_Z = 3.5

# Each kind of doubt, and the few words with which a headline names it.
DOUBT_KINDS = {
    "input": "the input may be misread",
    "predictions": "the predictions look suspect",
    "metrics_disagree": "the metrics disagree",
    "too_few_units": "there is too little data",
    "heavy_tails": "a few rows decide the result",
    "dependence": "the rows are not independent",
    "drift": "a slice has changed",
    "settings": "the suite was made with other settings",
    "unspecified": "there are warnings",
}


@dataclass(frozen=True)
class Doubt:
    """A reason why a verdict or a status may not mean what it says.

    A doubt changes no figure and no status. It fails a gate only under ``--strict`` or
    ``raise_for_status(strict=True)``.

    Attributes
    ----------
    kind : str
        One of "input", "predictions", "metrics_disagree",
        "too_few_units", "heavy_tails", "dependence", "drift" and "settings". A file that was
        saved without kinds gives "unspecified".
    message : str
        The cause, and what to do about it.
    check_id : str or None
        The check that it concerns, if it concerns only one.
    summary : str or None
        The cause in a few words, where a headline should say more than its kind.
    subject : str or None
        What it is about, in words that are the same in every run, such as "calibration" or
        "missing values of age". Accepting a doubt accepts its kind, its subject and its check.
    size : float or None
        How grave it is, where that can be measured. An acceptance does not cover a larger one.

    Examples
    --------
    >>> baseline, candidate, X, y = md.datasets.make_example(2000)
    >>> report = md.compare_predictions(baseline, 1 - candidate, X, y)
    >>> report.doubts[0].kind
    'predictions'
    """

    kind: str
    message: str
    check_id: str | None = None
    summary: str | None = None
    subject: str | None = None
    size: float | None = None

    def __str__(self) -> str:
        return self.message
