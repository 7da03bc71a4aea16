"""Numba's compiler, as every compiled loop uses it."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any], **settings: Any) -> Callable[..., Any]:
    """Compile on the first call, release the GIL, and keep the machine code on disk."""
    settings = {"nogil": True, "error_model": "numpy", **settings}
    try:
        return njit(cache=True, **settings)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return njit(**settings)(function)
