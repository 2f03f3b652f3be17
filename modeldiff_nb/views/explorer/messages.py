"""Reading what the page sends: each edit once and in order, and a reason for each refusal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args, get_type_hints

from ...storage.strict_json import convert
from . import payload

_KINDS = {
    get_args(get_type_hints(kind)["kind"])[0]: kind
    for kind in get_args(payload.Edit | payload.Question)
}


@dataclass(frozen=True)
class EditBatch:
    """All of a view's unconfirmed edits, numbered from `first`.

    Each message repeats those before it, so one that is lost or comes twice does no harm.
    """

    view: str
    first: int
    edits: list[dict[str, Any]]

    def apply(
        self, apply_one: Callable[[Any], None], receipt: payload.Receipt | None
    ) -> payload.Receipt:
        """Apply the edits that `receipt` does not cover, and return the new receipt."""
        receipt = receipt or payload.Receipt(0, {})
        applied = receipt.applied
        refusals = {n: why for n, why in receipt.refusals.items() if int(n) >= self.first}
        for number, edit in enumerate(self.edits, self.first):
            if number > applied:
                applied = number
                try:
                    apply_one(read(edit))
                except Exception as error:
                    refusals[str(number)] = reason(error)
        return payload.Receipt(applied, refusals)


def read(data: dict[str, Any]) -> Any:
    """Return an edit or a question as its dataclass."""
    return convert(data, _KINDS[data["kind"]])


def reason(error: Exception) -> str:
    """Return an error for the page to show. A traceback here would reach no one."""
    expected = isinstance(error, ValueError | TypeError)
    return str(error) if expected else f"The kernel raised {error!r}."
