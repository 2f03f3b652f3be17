"""The widget of several candidates."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import ipywidgets  # type: ignore[import-untyped]
import traitlets

from ...messages import printable
from ..formats.numbers import counted
from .widget import Explorer

# As in the explorer: a plain key that reaches the notebook can delete the cell.
_KEEP_KEYS = "event.key.length > 1 || event.ctrlKey || event.metaKey || event.stopPropagation()"


class CandidateExplorer(ipywidgets.VBox):  # type: ignore[misc]
    """The ranking and every finding against every candidate, over one candidate's explorer.

    Attributes
    ----------
    candidate : str
        The name of the candidate that is open. It can be read, set and observed.
    explorer : Explorer
        That candidate's explorer. Each keeps its own checks while another is open.
    """

    candidate = traitlets.Unicode()

    def __init__(self, names: list[str], ranking: str, explore: Callable[[str], Explorer]) -> None:
        self._names, self._explorer_of = names, cache(explore)
        self._ranking = ipywidgets.HTML(f'<div onkeydown="{_KEEP_KEYS}">{ranking}</div>')
        self._choice = ipywidgets.Dropdown(
            options=[(printable(name), name) for name in names],
            description="Explore",
            style={"description_width": "auto"},
            layout={"width": "max-content", "max_width": "95%", "margin": "14px 2px 8px"},
        )
        super().__init__()
        traitlets.link((self._choice, "value"), (self, "candidate"))

    def __repr__(self) -> str:
        return f"<CandidateExplorer: {counted(len(self._names), 'candidate')}>"

    @property
    def explorer(self) -> Explorer:
        return self._explorer_of(self.candidate)

    @traitlets.validate("candidate")
    def _known_name(self, proposal: Any) -> Any:
        self._explorer_of(proposal.value)  # Its error suggests a name.
        return proposal.value

    @traitlets.observe("candidate")
    def _open(self, change: Any) -> None:
        self.children = [self._ranking, self._choice, self.explorer]
