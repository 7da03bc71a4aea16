"""A list's cells repeat, so the functions that read them remember their answers."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

from flarecat_catalog import positions

Reader = TypeVar("Reader", bound=Callable[..., Any])

_readers: list[Any] = [positions.from_text]


def cached(read: Reader) -> Reader:
    _readers.append(lru_cache(maxsize=1 << 14)(read))
    return cast(Reader, _readers[-1])


def clear_caches() -> None:
    """The answers lie scattered among the records, whose memory Python could not give back."""
    for read in _readers:
        read.cache_clear()
