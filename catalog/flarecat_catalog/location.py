"""Where a catalogue is: a DuckDB file or a PostgreSQL server."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from flarecat_catalog.errors import UsageError

DEFAULT_FILE = "flarecat.duckdb"

Database = str | os.PathLike[str] | None

# The password runs to the last "@", so one typed without percent-encoding stays hidden too.
_CREDENTIALS = re.compile(r"(?<=://)(?P<user>[^:/]*)(?::(?P<password>.*))?@")
_PASSWORD_OPTION = re.compile(r"(?<=password=)[^&\s]*")


def without_password(address: str) -> str:
    """A URL as it may appear in a message or a table."""
    return _CREDENTIALS.sub(r"\g<user>@", _PASSWORD_OPTION.sub("***", address))


@dataclass(frozen=True)
class Server:
    """A PostgreSQL database, its secrets held apart so that libpq cannot echo them."""

    url: str
    credentials: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        return self.url


def locate(db: Database) -> Path | Server:
    """Resolve a `db` argument; None means $FLARECAT_DB, else the default file."""
    address = os.fspath(db or os.environ.get("FLARECAT_DB") or DEFAULT_FILE)
    scheme, is_url, rest = address.partition("://")
    if not is_url:
        if re.search(r"\b(password|dbname)\s*=", address):
            raise UsageError("give a PostgreSQL database as postgresql://USER@HOST/NAME")
        return Path(address).expanduser()
    if scheme == "duckdb":
        return Path(rest.removeprefix("/")).expanduser()
    if scheme.partition("+")[0] in ("postgresql", "postgres"):
        return _server(f"postgresql://{rest}")
    raise UsageError(f"a catalogue is a file or a postgresql:// URL, not a {scheme}:// URL")


def _server(url: str) -> Server:
    credentials = {}
    if option := re.search(r"(?<=[?&])password=([^&]*)&?", url):
        credentials["password"] = option[1]
        url = url.replace(option[0], "").rstrip("?&")
    if login := _CREDENTIALS.search(url):
        credentials |= {key: value for key, value in login.groupdict().items() if value}
        url = url.replace(login[0], "", 1)
    return Server(url, {key: unquote(value) for key, value in credentials.items()})
