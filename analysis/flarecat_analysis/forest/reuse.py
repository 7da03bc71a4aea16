"""Let forests that differ only in their pruning grow their trees once."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from flarecat_analysis.forest.pruning import Trees, finish_trees

_UNPRUNED: ContextVar[dict[Hashable, Trees] | None] = ContextVar("unpruned", default=None)


@contextmanager
def reusing_trees() -> Iterator[None]:
    """While this lasts, the thread keeps the unpruned trees that it grows. No result changes."""
    token = _UNPRUNED.set({})
    try:
        yield
    finally:
        _UNPRUNED.reset(token)


def grown_once(
    grow: Callable[[], Trees], alpha: float, arrays: Sequence[np.ndarray], settings: Hashable
) -> Trees:
    """What `grow` gives, which must depend on nothing but `alpha`, `arrays` and `settings`."""
    kept = _UNPRUNED.get()
    if kept is None:
        return grow()
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    key = digest.digest(), settings
    if unpruned := kept.get(key):
        n_features = unpruned.risk_removed.shape[1]
        return finish_trees(unpruned.nodes.copy(), unpruned.sizes, n_features, alpha)
    trees = grow()
    if alpha == 0:
        kept[key] = trees
    return trees
