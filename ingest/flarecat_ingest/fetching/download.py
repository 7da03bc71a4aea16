"""Publishers' files, from the web or a mirror. The cache is itself laid out as a mirror."""

from __future__ import annotations

import json
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from platformdirs import user_cache_path

from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.location import is_mistyped_url, split_credentials, split_scheme
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import utc_now

if TYPE_CHECKING:
    import requests

MAX_DOWNLOAD_BYTES = 256 << 20
MAX_DOWNLOAD_S = 600.0
TIMEOUTS_S = (3.05, 30.0)  # To connect, and between bytes.
RETRIES = 3
BACKOFF_S = 0.5
REQUEST_INTERVAL_S = 0.25  # Between requests to one host.
TIMES_SLOWER = {"ccmc.gsfc.nasa.gov": 4}  # DONKI is sent one request a second.

# A missing file is asked for again after as long as it has been missing, within these bounds.
_SOONEST_RETRY, _LATEST_RETRY = timedelta(hours=12), timedelta(days=180)
FOREVER = datetime.min  # As `fresh_after`: the file never changes.
# Parsing a long path costs more than reading a daily report, and a month's reports share a folder.
_joined = lru_cache(maxsize=1)(Path.joinpath)


class DownloadError(FlarecatError):
    """A file could not be fetched."""


class NotPublished(DownloadError):
    """The publisher or the mirror has no such file."""


class Unreachable(DownloadError):
    """The host does not answer, so asking it for other files is of no use."""

    def __str__(self) -> str:
        hosts = ", ".join(self.args)
        return f"cannot reach {hosts}. Without a network, give --mirror DIR or try `flarecat demo`."


def mirror_path(url: str) -> str:
    """HOST/PATH of an address. A query follows "@", since Windows forbids "?" in names."""
    return unquote(url.partition("://")[2]).replace("?", "@")


class Pace:
    """Spaces the requests to each publisher."""

    def __init__(self) -> None:
        self._next_request: dict[str, float] = {}

    def wait_for(self, url: str) -> None:
        host = urlsplit(url).netloc
        time.sleep(max(0.0, self._next_request.get(host, 0.0) - time.monotonic()))
        self._next_request[host] = time.monotonic() + REQUEST_INTERVAL_S * TIMES_SLOWER.get(host, 1)


class Downloader:
    """`mirror` is $FLARECAT_MIRROR unless it is given, and is kept without its login."""

    def __init__(self, mirror: FilePath | None = None, cache: FilePath | None = None) -> None:
        self.mirror = os.fspath(mirror or os.environ.get("FLARECAT_MIRROR", "")) or None
        cache = cache or os.environ.get("FLARECAT_CACHE") or user_cache_path("flarecat")
        self.cache = Path(cache).expanduser()
        self.unreachable: list[str] = []
        self._folder: Path | None = None
        self._login: dict[str, str] = {}
        self._pace = Pace()
        if self.mirror is None:
            return
        scheme, _ = split_scheme(self.mirror)
        if scheme in ("http", "https"):
            self.mirror, self._login = split_credentials(self.mirror)
        elif scheme or is_mistyped_url(self.mirror):
            raise UsageError("a mirror is a folder, or a URL that begins with http:// or https://")
        else:
            self._folder = Path(self.mirror).expanduser()
            if not self._folder.is_dir():
                raise FlarecatError(f"--mirror {self.mirror}: no such folder")

    @contextmanager
    def fetch(self, url: str, fresh_after: datetime | None = None) -> Iterator[Path]:
        """Yield a local copy of `url`. A download enters the cache only if the block succeeds.

        An answer that was cached after `fresh_after` is used without a request.
        """
        if self._folder is not None:
            path = self.local_copy(url)
            if not path.is_file():
                raise NotPublished(f"{path}: the mirror has no such file")
            yield path
            return
        cached = self.cache / mirror_path(url)
        notes = cached.with_name(f".{cached.name}.http")
        address = self.shown(url)
        known: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):  # A power cut can leave the notes empty.
            known = json.loads(notes.read_bytes())
        if known.get("address") != address or not (known["missing"] or cached.exists()):
            known = {}
        if not (known and fresh_after and _still_holds(known, fresh_after)):
            known = known or {"validators": {}}
            known |= {"address": address, "checked": utc_now().isoformat()}
            cached.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cached.parent, prefix=".") as folder:
                body, draft = Path(folder, cached.name), Path(folder, notes.name)
                response = self._download(url, known["validators"], body)
                known["missing"] = response.status_code == 404
                since = known.get("missing_since") or known["checked"]
                known["missing_since"] = since if known["missing"] else None
                if downloaded := response.status_code == 200:
                    yield body
                    body.replace(cached)
                    known["validators"] = _validators(response)
                draft.write_text(json.dumps(known))
                draft.replace(notes)
            if downloaded:
                return
        if known["missing"]:
            raise NotPublished(f"{address}: not found (404)")
        yield cached

    def local_copy(self, url: str) -> Path:
        """Where a copy of `url` is, if there is one that takes no request."""
        folder, _, name = mirror_path(url).rpartition("/")
        return _joined(self._folder or self.cache, folder) / name

    def size(self, url: str) -> int | None:
        """The bytes that fetching `url` would download, if the server says."""
        import requests

        if self.mirror is None:
            self._pace.wait_for(url)
        try:
            answer = self._session.head(self.shown(url), timeout=TIMEOUTS_S, allow_redirects=True)
        except requests.RequestException:
            return None
        length = answer.headers.get("Content-Length", "")
        return int(length) if answer.status_code == 200 and length.isdecimal() else None

    def listing(self, directory_url: str) -> list[str]:
        """The names in a directory, sorted."""
        directory_url = directory_url.rstrip("/") + "/"
        if self._folder is not None:
            folder = self._folder / mirror_path(directory_url)
            if not folder.is_dir():
                raise NotPublished(f"{folder}: the mirror has no such folder")
            names = {path.name for path in folder.iterdir()}
        else:
            with tempfile.TemporaryDirectory() as scratch:
                page = Path(scratch, "index")
                if self._download(directory_url, {}, page).status_code != 200:
                    raise NotPublished(f"{self.shown(directory_url)}: not found (404)")
                links = re.findall(r"""href=["']([^"'?#]+)["']""", page.read_text("latin-1"), re.I)
            names = {re.split(r"[/\\]", unquote(link).rstrip("/"))[-1] for link in links}
        return sorted(name for name in names if name and not name.startswith("."))

    def mirror_lists_folders(self) -> bool:
        """Whether a folder that cannot be listed is really absent."""
        try:
            return self.mirror is not None and bool(self.listing("https://."))
        except DownloadError:
            return False

    @property
    def is_remote(self) -> bool:
        return self._folder is None

    def shown(self, url: str) -> str:
        """Where `url` is really fetched from, fit for a message."""
        return f"{self.mirror.rstrip('/')}/{url.partition('://')[2]}" if self.mirror else url

    @cached_property
    def _session(self) -> requests.Session:
        from importlib.metadata import version

        import requests
        from urllib3 import Retry

        class PausingRetry(Retry):
            def get_backoff_time(self) -> float:
                """urllib3 would ask a server that has just refused again at once."""
                was_refused = self.history and self.history[-1].status
                return super().get_backoff_time() or (2 * BACKOFF_S if was_refused else 0)

        retry = PausingRetry(
            total=RETRIES,
            connect=1,
            read=1,
            backoff_factor=BACKOFF_S,
            status_forcelist=(429, 500, 502, 503, 504),
            retry_after_max=120,
            raise_on_status=False,
        )
        session = requests.Session()
        session.headers["User-Agent"] = f"flarecat/{version('flarecat')}"
        if self._login:
            session.auth = self._login.get("user", ""), self._login.get("password", "")
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        return session

    def _download(self, url: str, headers: dict[str, str], body: Path) -> requests.Response:
        """Answers 200 with `body` written, 304 or 404; anything else is an error."""
        import requests
        import urllib3

        shown = self.shown(url)
        host = urlsplit(shown).netloc
        if host in self.unreachable:
            raise Unreachable(host)
        if self.mirror is None:
            self._pace.wait_for(url)
        try:
            with self._session.get(shown, headers=headers, timeout=TIMEOUTS_S, stream=True) as got:
                if got.status_code == 200:
                    _save(got.raw, body, shown)
                elif got.status_code != 404 and not (got.status_code == 304 and headers):
                    raise DownloadError(f"{shown}: HTTP {got.status_code} {got.reason}")
                return got
        except requests.ConnectionError as error:
            cause = getattr(error.args[0], "reason", error)
            no_route = urllib3.exceptions.ConnectTimeoutError, urllib3.exceptions.ProxyError
            if not isinstance(cause, no_route):
                raise DownloadError(f"{shown}: {cause}") from None
            self.unreachable.append(host)
            raise Unreachable(host) from None
        except urllib3.exceptions.HTTPError as error:
            raise DownloadError(f"{shown}: the download was cut short: {error.args[0]}") from None
        except requests.RequestException as error:
            raise DownloadError(f"{shown}: {type(error).__name__}") from None


def _still_holds(answer: dict[str, Any], fresh_after: datetime) -> bool:
    checked = datetime.fromisoformat(answer["checked"])
    if checked <= fresh_after or not answer["missing"]:
        return checked > fresh_after
    missing_for = checked - datetime.fromisoformat(answer.get("missing_since") or answer["checked"])
    wait = min(max(missing_for, _SOONEST_RETRY), _LATEST_RETRY)
    # A file that never changes was there once, so its absence is a fault to check each time.
    return fresh_after != FOREVER and utc_now() < checked + wait


def _save(stream: Any, body: Path, shown: str) -> None:
    deadline = time.monotonic() + MAX_DOWNLOAD_S
    with body.open("wb") as file:
        # read1 returns as bytes arrive, so a server that drips cannot outlast the deadline.
        while chunk := stream.read1(1 << 20, decode_content=True):
            file.write(chunk)
            if max(file.tell(), stream.length_remaining or 0) > MAX_DOWNLOAD_BYTES:
                raise DownloadError(f"{shown}: over the limit of {MAX_DOWNLOAD_BYTES >> 20} MiB")
            if time.monotonic() > deadline:
                raise DownloadError(f"{shown}: not finished after {MAX_DOWNLOAD_S:.0f} s")


def _validators(response: requests.Response) -> dict[str, str]:
    asks = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
    return {ask: response.headers[name] for name, ask in asks.items() if name in response.headers}
