"""The progress bar of a long comparison."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm

from ..stability.repeats import Tick

_QUIET_SECONDS = 2
_USUAL_SEARCHES = 8
_OTHER_STEPS = 2  # Binning before the searches, and validation after them.


@contextmanager
def progress_bar(searches: int | None, shown: bool) -> Iterator[Tick]:
    """Yield a function that advances a bar, which only a notebook or a terminal shows."""
    total = (searches or _USUAL_SEARCHES) + _OTHER_STEPS
    with tqdm(
        desc="Comparing",
        total=total,
        delay=_QUIET_SECONDS,
        leave=False,
        disable=None if shown else True,  # None hides it on a stream that is no terminal.
        bar_format="{desc}: {percentage:3.0f}%|{bar}| {elapsed}",
        miniters=0,
    ) as bar:

        def tick() -> None:
            # The number of searches is not known ahead, so the bar waits short of its end.
            bar.update(1 if bar.n < total - 1 else 0)

        yield tick
        bar.n = total  # A notebook keeps an unfinished bar, and paints it red.
