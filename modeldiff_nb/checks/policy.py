"""How a check's numbers become a status, and how often noise alone trips it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any, Literal

from scipy.special import ndtr, ndtri

from ..errors import InputError
from ..stats.arrays import DEFAULT_SEED, MAX_RESAMPLES, real_number, whole_number
from ..stats.estimate import z_multiplier
from ..storage.strict_json import convert, plain_fields

NOISE_BUDGET = 0.05  # Suggested tolerances let a whole suite trip by noise this often at most.


@dataclass(frozen=True)
class CheckDecisionPolicy:
    """How a check's figures become its status.

    Parameters
    ----------
    method : {"observed", "confidence"}, default "observed"
        "observed" compares each slice's loss increase with its tolerance. "confidence" fails a
        check if its whole interval is above the tolerance, passes it if the whole interval is
        within, and otherwise calls it inconclusive.
    confidence_level : float, default 0.95
        The level of the intervals, between 0 and 1.
    correction : {"bonferroni", "none"}, default "bonferroni"
        With "confidence", "bonferroni" widens the intervals so that `confidence_level` holds for
        all checks at once [1]_.
    n_bootstrap : int, default 2000
        The number of resamples behind each interval.
    random_state : int, default 2026
        The seed of the resamples.

    References
    ----------
    .. [1] Dunn, O. J. (1961). Multiple comparisons among means. Journal of the American Statistical
           Association, 56(293), 52-64.

    Examples
    --------
    >>> suite = md.CheckSuite("binary_classification", "log_loss").with_check()
    >>> suite = suite.with_decision_policy(md.CheckDecisionPolicy("confidence"))
    >>> result = md.evaluate_checks(suite, *md.datasets.make_example(bug=False))
    >>> result.overall_status, result.outcomes[0].confidence_interval[1] < 0
    ('pass', True)
    """

    method: Literal["observed", "confidence"] = "observed"
    confidence_level: float = 0.95
    correction: Literal["bonferroni", "none"] = "bonferroni"
    n_bootstrap: int = 2000
    random_state: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        if self.method not in ("observed", "confidence"):
            raise InputError(
                f"method must be 'observed' or 'confidence', but is {self.method!r}.", "method"
            )
        if self.correction not in ("bonferroni", "none"):
            raise InputError(
                f"correction must be 'bonferroni' or 'none', not {self.correction!r}.", "correction"
            )
        real_number("confidence_level", self.confidence_level)
        whole_number("n_bootstrap", self.n_bootstrap, 1, MAX_RESAMPLES)
        whole_number("random_state", self.random_state)

    def to_dict(self) -> dict[str, Any]:
        """Return the policy as JSON types.

        Returns
        -------
        dict
        """
        return plain_fields(self)

    @classmethod
    def from_dict(cls, data: Any) -> CheckDecisionPolicy:
        """Return the policy that `to_dict` describes.

        Parameters
        ----------
        data : dict
            JSON types, which are validated and never run as code.

        Returns
        -------
        CheckDecisionPolicy
        """
        return convert(data, cls, forbid_unknown=True)


def check_level(policy: CheckDecisionPolicy, checks: int) -> float:
    """Return the confidence level of each interval in a suite of so many checks."""
    if policy.method == "observed" or policy.correction == "none":
        return policy.confidence_level
    return 1 - (1 - policy.confidence_level) / max(checks, 1)


def margin(policy: CheckDecisionPolicy, checks: int) -> float:
    """Return by how many standard errors a delta must stay under its tolerance to pass."""
    if policy.method == "observed":
        return 0.0
    return z_multiplier(check_level(policy, checks))


def headroom(policy: CheckDecisionPolicy, checks: int) -> float:
    """Return the suggested tolerance in standard errors."""
    return float(ndtri(1 - NOISE_BUDGET / max(checks, 1))) + margin(policy, checks)


def noise_chance(
    tolerance: float, noise: float | None, policy: CheckDecisionPolicy, checks: int
) -> float | None:
    """Return the chance that an equally good candidate does not pass, if `noise` is known."""
    return float(ndtr(margin(policy, checks) - tolerance / noise)) if noise else None


def suggested_tolerance(
    noise: float | None, policy: CheckDecisionPolicy, checks: int
) -> float | None:
    """Return the least two-digit tolerance that keeps the suite within its noise budget."""
    if not noise:
        return None
    return rounded_up(noise * headroom(policy, checks))


def rounded_up(value: float) -> float:
    """Return the least number of two digits that is at least `value`."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(value))


def any_of(chances: Iterable[float | None]) -> float | None:
    """Return the chance that any check trips, taking them as independent."""
    known = [chance for chance in chances if chance is not None]
    # The product rounds a tiny chance to none at all.
    return max(1 - math.prod(1 - chance for chance in known), *known) if known else None
