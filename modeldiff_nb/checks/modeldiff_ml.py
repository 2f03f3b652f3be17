"""What modeldiff-ml can run, so that such suites are saved in its format."""

from __future__ import annotations

from ..data.tables.derived import derived_by_name
from ..rules.conditions import Condition
from .check import SavedCheck

MODELDIFF_ML_METRICS = (
    *("log_loss", "brier", "accuracy"),
    *("mae", "absolute_error", "mse", "squared_error", "rmse"),
)


def runs_in_modeldiff_ml(check: SavedCheck, metric: str) -> bool:
    """Return whether a check is an absolute tolerance on a slice of plain conditions."""
    is_plain = check.limit is None and check.max_relative_increase is None and not check.metric
    is_slice = bool(check.conditions) and all(map(_is_plain, check.conditions))
    in_its_unit = metric != "rmse" or not check.max_loss_increase  # It takes squared errors.
    return is_plain and is_slice and in_its_unit and check.severity == "fail" and not check.reason


def _is_plain(condition: Condition) -> bool:
    has_extras = condition.value_type or condition.order or condition.cast
    is_derived = condition.derived or derived_by_name(condition.feature)
    orders_text = condition.operator in ("<=", ">") and isinstance(condition.value, str | bool)
    return condition.operator in ("<=", ">", "==", "!=") and not (
        has_extras or is_derived or orders_text
    )
