"""Where a catalogue is: a DuckDB file or a PostgreSQL server."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from flarecat_catalog.errors import UsageError
from flarecat_catalog.paths import FilePath, path_text

DEFAULT_FILE = "flarecat.duckdb"

Database = FilePath | None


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
    if is_url and scheme.partition("+")[0] in ("postgresql", "postgres"):
        return Server(*_split_credentials(f"postgresql://{rest}"))
    if is_url and scheme != "duckdb":
        raise UsageError(f"a catalogue is a file or a postgresql:// URL, not a {scheme}:// URL")
    if re.search(r"\b(password|dbname)\s*=", address):
        raise UsageError("give a PostgreSQL database as postgresql://USER@HOST/NAME")
    path = Path(rest.removeprefix("/") if is_url else address).expanduser()
    if (shown := path_text(resolved := os.path.realpath(path))) != resolved:
        raise UsageError(f"{shown}: DuckDB cannot open a file whose path is not UTF-8; rename it")
    return path


def without_password(address: str) -> str:
    """A URL as it may appear in a message or a table."""
    if "://" not in address:
        return address
    url, credentials = _split_credentials(address)
    return url.replace("://", f"://{credentials['user']}@", 1) if "user" in credentials else url


def _split_credentials(url: str) -> tuple[str, dict[str, str]]:
    """The URL without its user and passwords, and those under libpq's names."""
    scheme, _, rest = url.partition("://")
    login, _, place = rest.rpartition("@")
    if ":" in login and not re.search(r"[?&](user|\w*password|options|application_name)=", login):
        # People type passwords without percent-encoding, so one runs up to the last "@".
        rest = f"{quote(login, safe=':%')}@{place}"
    try:
        parts = urlsplit(f"//{rest}", allow_fragments=False)
    except ValueError:
        raise UsageError(f"the host of the {scheme}:// URL cannot be read") from None
    given = {"user": parts.username, "password": parts.password}
    credentials = {name: unquote(value) for name, value in given.items() if value}
    options = parse_qsl(parts.query.replace("+", "%2B"), keep_blank_values=True)
    secrets = {name: value for name, value in options if name.endswith("password")}
    public = [option for option in options if option[0] not in secrets]
    query = urlencode(public, quote_via=quote) if secrets else parts.query
    host = parts.netloc.rpartition("@")[2]
    return f"{scheme}://{host}{parts.path}{'?' if query else ''}{query}", secrets | credentials
