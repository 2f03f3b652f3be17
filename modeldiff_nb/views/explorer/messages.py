"""Reading what the page sends: each edit once and in order, and a reason for each refusal."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, get_args, get_type_hints

from ...storage.strict_json import convert
from . import payload

_KINDS = {
    name: kind
    for kind in get_args(payload.Edit | payload.Question)
    for name in get_args(get_type_hints(kind)["kind"])
}


@dataclass(frozen=True)
class EditBatch:
    """All of a view's unconfirmed edits, numbered from `first`.

    Each message repeats those before it, so one that is lost or comes twice does no harm.
    """

    view: str
    first: int
    edits: list[dict[str, Any]]

    def after(self, receipt: payload.Receipt | None) -> list[tuple[int, dict[str, Any]]]:
        """Return the edits that a receipt does not cover, with their numbers."""
        applied = receipt.applied if receipt else 0
        return [(n, edit) for n, edit in enumerate(self.edits, self.first) if n > applied]

    def receipt(
        self, old: payload.Receipt | None, number: int, refusal: str | None
    ) -> payload.Receipt:
        """Return the receipt for one more edit, with the refusals that the view has not seen."""
        unseen = {n: why for n, why in old.refusals.items() if int(n) >= self.first} if old else {}
        return payload.Receipt(number, unseen | ({} if refusal is None else {str(number): refusal}))


def read(data: dict[str, Any]) -> Any:
    """Return an edit or a question as its dataclass."""
    return convert(data, _KINDS[data["kind"]])


def reason(error: Exception) -> str:
    """Return an error for the page to show. A traceback here would reach no one."""
    expected = isinstance(error, ValueError | TypeError)
    return str(error) if expected else f"The kernel raised {error!r}."
