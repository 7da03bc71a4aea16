"""GOES solar flares and their proton events in SQL. Each command is also a function here."""

import ast as _ast
from importlib import import_module as _import_module
from pathlib import Path as _Path

# Names load on first use, so that a query does not pay for scikit-learn. The stub lists them.
_HOMES = {
    alias.name: statement.module
    for statement in _ast.parse(_Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, _ast.ImportFrom)
    for alias in statement.names
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'flarecat' has no attribute {name!r}")
    if _HOMES[name] == __name__:
        return _import_module(f"{__name__}.{name}")
    return getattr(_import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
