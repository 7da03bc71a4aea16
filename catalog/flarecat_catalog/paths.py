"""Files as the public functions take them."""

import os
from collections.abc import Iterable
from pathlib import Path

FilePath = str | os.PathLike[str]
FilePaths = FilePath | Iterable[FilePath]


def as_paths(files: FilePaths) -> list[Path]:
    """One path or several, as a list without repeats."""
    listed = [files] if isinstance(files, str | os.PathLike) else files
    return list(dict.fromkeys(Path(file).expanduser() for file in listed))


def path_text(path: FilePath) -> str:
    r"""A path as text that a database can store. A byte that is not UTF-8 is spelled as \xe9."""
    return os.fsencode(path).decode(errors="backslashreplace")
