"""Waiting for one scan of a table, with a progress bar and an ear for an interrupt."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from tqdm.auto import tqdm

_QUIET_SECONDS, _REFRESH_SECONDS = 1, 0.2


class Query(NamedTuple):
    """`fetch` blocks until the result is whole. Another thread may call the others meanwhile."""

    fetch: Callable[[], Any]
    cancel: Callable[[], object]
    share_done: Callable[[], float] = lambda: 0


def result_of(query: Query, purpose: str, shown: bool) -> Any:
    """Run a query on a thread of its own, since engines are deaf to signals while they work."""
    bar = tqdm(
        desc=purpose,
        total=1,
        delay=_QUIET_SECONDS,
        leave=False,
        disable=None if shown else True,  # None hides it on a stream that is no terminal.
        bar_format="{desc}: |{bar}| {elapsed}",
        miniters=0,
    )
    with bar, ThreadPoolExecutor(1) as thread:
        running = thread.submit(query.fetch)
        try:
            while wait([running], _REFRESH_SECONDS).not_done:
                bar.update(max(query.share_done() - bar.n, 0))
        finally:
            while not running.done():  # The engine may not have started it yet.
                query.cancel()
                wait([running], _REFRESH_SECONDS)
        bar.n = 1  # A notebook keeps an unfinished bar, and paints it red.
    return running.result()
