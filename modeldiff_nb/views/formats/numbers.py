"""Numbers in words, with as many digits as their uncertainty deserves."""

from __future__ import annotations

import math

from ...metrics.rows import RANKING
from ...stats.estimate import Estimate

NOTHING = "–"
_ROUNDING = 1e-14  # A constant this small is what floating point left of a zero.


def number(value: float | None, signed: bool = False, width: float | None = None) -> str:
    """Return a number down to the second digit of `width`, or else with three digits."""
    if value is None:
        return NOTHING
    if value == 0 and (width or 0) < 1e-6:
        return "0"
    size = max(abs(value), width or 0)
    last = math.floor(math.log10(width)) - 1 if width else math.floor(math.log10(size)) - 2
    if 0 < abs(value) < 10**last:  # Show which side of zero it is on, within reason.
        last = max(math.floor(math.log10(abs(value))), last - 2)
    digits = min(max(math.floor(math.log10(size)) - last, 1), 8)
    # Any width that eight decimals can show keeps a value and its bounds in one notation.
    plain = size < 1e12 and (size >= 1e-4 or (width or 0) >= 1e-6)
    form = f",.{min(max(-last, 0), 8)}f" if plain else f".{digits}e"
    text = format(value, ("+" if signed and value else "") + form)
    if width and width < 1e-5 * size and format(float(f"{value:.3g}"), form) == format(value, form):
        return number(value, signed)  # The further digits would all be zeros.
    return text.replace("e-0", "e-").replace("-", "−")


def width_of(estimate: Estimate) -> float | None:
    if estimate.low is None or estimate.high is None or estimate.degenerate:
        return None
    return estimate.high - estimate.low


def point(estimate: Estimate, signed: bool = False, width: float | None = None) -> str:
    """Return an estimate's value. A `width` gives it the digits of another estimate."""
    if estimate.degenerate and estimate.value and abs(estimate.value) < _ROUNDING:
        return "≈0"
    return number(estimate.value, signed, width or width_of(estimate))


def interval(estimate: Estimate, signed: bool = False, width: float | None = None) -> str:
    """Return an estimate's interval, or that it has none."""
    if estimate.degenerate:
        return "no variation"
    if estimate.low is None:
        return "undefined" if estimate.value is None else "no interval"
    ends = (
        number(end, signed, width or width_of(estimate)) for end in (estimate.low, estimate.high)
    )
    return " to ".join(ends)


def with_interval(estimate: Estimate, signed: bool = False) -> str:
    """Return such as `−0.012, 95% CI −0.015 to −0.009`."""
    named = f"{level(estimate.confidence)} CI " if width_of(estimate) else ""
    return f"{point(estimate, signed)}, {named}{interval(estimate, signed)}"


def level(confidence: float) -> str:
    return f"{confidence * 100:.4g}%"


def percent(share: float | None) -> str:
    """Return a share, never rounded to 0% or 100% unless it is."""
    if share is None:
        return NOTHING
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def percent_and_ends(share: Estimate) -> tuple[str, str]:
    """Return such as `22.1%` and `21.8% to 22.4%`, with the digits that keep the ends apart."""
    if share.value is None or share.low is None or share.high is None or not width_of(share):
        return percent(share.value), interval(share)
    width = 100 * (share.high - share.low)
    value, low, high = (number(100 * v, width=width) for v in (share.value, share.low, share.high))
    return f"{value}%", f"{low}% to {high}%"


def probability(p: float | None) -> str:
    """Return a p- or q-value."""
    if p is None:
        return NOTHING
    return "<0.001" if p < 0.001 else f"{p:.3f}".rstrip("0").rstrip(".")


def equals(name: str, p: float | None) -> str:
    """Return such as `p = 0.02` or `p < 0.001`."""
    text = probability(p)
    return f"{name} < {text[1:]}" if text.startswith("<") else f"{name} = {text}"


def counted(count: int, noun: str) -> str:
    plural = noun.replace("query", "querie") + "s"
    return f"{count:,} {noun if count == 1 else plural}"


def row_noun(task: str) -> str:
    return "query" if task == RANKING else "row"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
