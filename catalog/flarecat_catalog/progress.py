"""Messages and progress bars, which go to stderr so that stdout holds data alone."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("flarecat")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield `items`, behind a progress bar when stderr is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich import console, markup, progress

    return progress.track(
        items,
        markup.escape(description),
        total=total,
        console=console.Console(stderr=True),
        transient=True,
    )
