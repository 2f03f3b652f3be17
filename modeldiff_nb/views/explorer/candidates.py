"""The widget of several candidates."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

import ipywidgets  # type: ignore[import-untyped]
import traitlets

from ..numbers import counted
from ..text import printable
from .widget import Explorer

if TYPE_CHECKING:
    from ...reports.leaderboard import Leaderboard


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

    def __init__(self, board: Leaderboard) -> None:
        self._board, self._explorer_of = board, cache(lambda name: board[name].explore())
        self._ranking = ipywidgets.HTML(board._repr_html_())
        self._choice = ipywidgets.Dropdown(
            options=[(printable(name), name) for name in board],
            description="Explore",
            style={"description_width": "auto"},
            layout={"width": "max-content", "max_width": "95%", "margin": "14px 2px 8px"},
        )
        super().__init__()
        traitlets.link((self._choice, "value"), (self, "candidate"))

    def __repr__(self) -> str:
        return f"<CandidateExplorer: {counted(len(self._board), 'candidate')}>"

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
