"""Waiting for one scan of a table, with a progress bar and an ear for an interrupt."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from ...progress import new_bar

_REFRESH_SECONDS = 0.2


class Query(NamedTuple):
    """`fetch` blocks until the result is whole. Another thread may call the others meanwhile."""

    fetch: Callable[[], Any]
    cancel: Callable[[], object]
    share_done: Callable[[], float] = lambda: 0


def result_of(query: Query, purpose: str, shown: bool) -> Any:
    """Run a query on a thread of its own, since engines are deaf to signals while they work."""
    with new_bar(purpose, 1, shown) as bar, ThreadPoolExecutor(1) as thread:
        running = thread.submit(query.fetch)
        try:
            while wait([running], _REFRESH_SECONDS).not_done:
                bar.update(max(query.share_done() - bar.n, 0))
        finally:
            while not running.done():  # The engine may not have started it yet.
                query.cancel()
                wait([running], _REFRESH_SECONDS)
    return running.result()
