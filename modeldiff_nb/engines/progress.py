"""The progress bar of one scan of a table."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm

_QUIET_SECONDS, _REFRESH_SECONDS = 1, 0.2


@contextmanager
def scan_bar(purpose: str, share_done: Callable[[], float | None], shown: bool) -> Iterator[None]:
    """Show a scan's time, and its share where that is known, in a notebook or a terminal."""
    finished = threading.Event()
    with tqdm(
        desc=purpose,
        total=1,
        delay=_QUIET_SECONDS,
        leave=False,
        disable=None if shown else True,  # None hides it on a stream that is no terminal.
        bar_format="{desc}: |{bar}| {elapsed}",
        miniters=0,
    ) as bar:

        def refresh() -> None:
            while not finished.wait(_REFRESH_SECONDS):
                bar.update(max((share_done() or 0) - bar.n, 0))

        # The query itself stays on this thread, where its engine notices an interrupt.
        watcher = threading.Thread(target=refresh, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
        bar.n = 1  # A notebook keeps an unfinished bar, and paints it red.
