"""The `flarecat` command. It imports little, so that Ctrl-C is handled from the start."""

import gc
import io
import sys

from flarecat_catalog.errors import FlarecatError, UsageError, hide_passwords
from flarecat_catalog.interrupts import QuietInterrupt


def script() -> None:
    """`main` in a process of its own, where signals and the garbage collector are ours to set."""
    # Imports and parsing make millions of objects and almost no cycles.
    gc.set_threshold(500_000)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            # Windows would use its code page for a pipe or a file.
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        with QuietInterrupt():
            main()
    finally:
        gc.freeze()  # Spares the last collection, at exit.


def main(args: list[str] | None = None) -> None:
    from flarecat.commands.app import app

    try:
        app(args, prog_name="flarecat")
    except (FlarecatError, OSError) as error:
        print(f"Error: {hide_passwords(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
