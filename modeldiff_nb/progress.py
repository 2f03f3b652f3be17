"""The progress bar of a long comparison or scan."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

Tick = Callable[[], object]
_QUIET_SECONDS = 2
_USUAL_SEARCHES = 8
_OTHER_STEPS = 2  # Binning before the searches, and validation after them.


class _NotebookLine:
    """A stream that shows only its last line in a notebook, and nothing once that is blank.

    tqdm's own widget would leave its first percentage in the saved notebook.
    """

    encoding = "utf-8"
    _handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle:
            self._handle.update(shown, raw=True)
        elif shown:
            self._handle = display(shown, raw=True, display_id=True)  # type: ignore[no-untyped-call]

    def flush(self) -> None:
        pass


def _stream() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return _NotebookLine() if hasattr(shell, "kernel") else sys.stderr


def new_bar(purpose: str, total: float, shown: bool) -> tqdm[Any]:
    """Return a bar that only a notebook or a terminal shows, and only while long work lasts."""
    return tqdm(
        desc=purpose,
        total=total,
        file=_stream(),
        delay=_QUIET_SECONDS,
        leave=False,
        disable=None if shown else True,  # None hides it on a stream that is no terminal.
        bar_format="{desc}: |{bar}| {elapsed}",
        miniters=0,
    )


@contextmanager
def progress_bar(searches: int | None, shown: bool) -> Iterator[Tick]:
    """Yield a function that advances the bar of a comparison."""
    total = (searches or _USUAL_SEARCHES) + _OTHER_STEPS
    with new_bar("Comparing", total, shown) as bar:
        # The number of searches is not known ahead, so the bar waits short of its end.
        yield lambda: bar.update(1 if bar.n < total - 1 else 0)
