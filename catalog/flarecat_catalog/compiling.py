"""Numba's compiler, as every compiled loop uses it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np


def compiled(function: Callable[..., Any], **settings: Any) -> Callable[..., Any]:
    """Compile on the first call, release the GIL, and keep the machine code on disk."""
    from numba import njit

    settings = {"nogil": True, "error_model": "numpy", **settings}
    try:
        return njit(cache=True, **settings)(function)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return njit(**settings)(function)


class CompiledWhenBusy:
    """A loop that Python runs for its first `steps`, which cost less than loading Numba does."""

    def __init__(self, function: Callable[..., Any], steps: int) -> None:
        self._function, self._steps_left = function, steps

    def __call__(self, *arguments: Any, steps: int) -> Any:
        self._steps_left -= steps
        if self._steps_left < 0:
            return self.compiled(*arguments)
        with np.errstate(all="ignore"):
            return self._function(*arguments)

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        return compiled(self._function)
