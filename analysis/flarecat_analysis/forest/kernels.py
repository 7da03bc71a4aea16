"""What the compiled kernels share: compiler settings, the node record and random numbers."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from flarecat_catalog.compiling import compiled

# Kernels allocate nothing, so they run without reference counting (_nrt).
_SETTINGS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_CHECKSUM = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))

ONE = np.uint64(1)  # Unsigned indices spare Numba's test for negative ones.
LEAF = -1
NODE = np.dtype(
    [
        ("feature", np.int32),  # LEAF for a leaf
        ("left", np.int32),  # position in its tree; the right child follows the left
        ("threshold", np.float64),  # values up to it go left
        ("rare_share", np.float64),  # of the node's weight
        ("risk", np.float64),  # Gini impurity times the node's share of the tree's weight
    ],
    align=True,
)

helper: Callable[..., Any] = register_jitable(**_SETTINGS)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    # Numba notices edits to the kernel's own file only; its name makes it notice the helpers'.
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    return compiled(function, **_SETTINGS)


def _lowest_bit(_typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return word(word), generate


lowest_bit: Callable[..., Any] = intrinsic(_lowest_bit)


@helper
def random_bits(seed: np.uint64, position: int) -> np.uint64:
    """The word at a position of the seed's SplitMix64 stream."""
    bits = seed + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def random_fraction(seed: np.uint64, position: int) -> float:
    """A uniform number in [0, 1)."""
    return float(np.int64(random_bits(seed, position) >> np.uint64(11))) * 2.0**-53


@helper
def random_below(limit: int, seed: np.uint64, position: int) -> np.uint64:
    """A uniform integer in [0, limit)."""
    return np.uint64(int(random_fraction(seed, position) * limit))
