"""The commands, in the order of `flarecat --help`."""

import logging
import re
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from flarecat.commands import (
    derive,
    export,
    forecast,
    ingest,
    outlook,
    query,
    replay,
    report,
    results,
    study,
    train,
    whole_job,
)
from flarecat_catalog.errors import hide_passwords
from flarecat_catalog.progress import log


class _Commands(TyperGroup):
    def invoke(self, context: Any) -> Any:
        try:
            return super().invoke(context)
        except Exception as error:
            if hasattr(error, "message"):  # Typer quotes a stray argument, which may be a URL.
                message = str(error.message)
                if "extra argument" in message:  # In a URL for --notify, any part may be secret.
                    message = re.sub(r"://[^\s)]+", "://***", message)
                error.message = hide_passwords(message)
            raise


app = typer.Typer(
    cls=_Commands,
    help="GOES solar flares and the proton events they caused, in SQL. Start with `flarecat demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # A traceback's local variables could show a password.
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"flarecat {version('flarecat')}")
        raise typer.Exit


@app.callback()
def _show_messages(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)


app.command()(whole_job.demo)
app.command()(whole_job.run)
app.command()(ingest.ingest)
app.command("import")(ingest.import_)
app.command()(derive.derive)
app.command()(derive.plot)
app.command()(ingest.status)
app.command()(ingest.remove)
app.command()(query.sql)
app.command()(study.study)
app.command()(results.results)
app.command()(report.report)
app.command()(export.export)
app.command()(train.train)
app.command()(forecast.forecast)
app.command()(outlook.outlook)
app.command()(replay.replay)
