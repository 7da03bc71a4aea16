"""What a source declares: which files it has, and how to read one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.reading.records import Parsed
from flarecat_ingest.reading.rows import TableLayout
from flarecat_ingest.reading.tables import read_table


@dataclass(frozen=True)
class Part:
    """One file of a source. A later version of it has the same `name`."""

    name: str
    url: str
    span: tuple[datetime, datetime] | None = None  # The time it is for; None for a whole list.
    fresh_after: datetime | None = None  # A copy checked after this needs no request.
    may_be_missing: bool = False
    git_blob: str | None = None  # Pins its content.


@dataclass(frozen=True)
class TextLayout:
    """A format that is not a table, known by a pattern near its start."""

    signature: re.Pattern[str]
    parse: Callable[[str], Parsed]


@dataclass(frozen=True)
class Source:
    name: str
    parts: Callable[[Downloader], Iterable[Part]]
    layout: TextLayout | TableLayout
    by_default: bool = True
    rolling: bool = False  # A flare that leaves the file's window was not withdrawn.
    selective: bool = False  # It lists only some flares, so its silence is no gap.
    stale_after: timedelta | None = None  # Since the last successful check.

    def parse(self, data: bytes) -> Parsed:
        if isinstance(self.layout, TextLayout):
            return self.layout.parse(data.replace(b"\0", b"?").decode(errors="replace"))
        return self.layout.parse(read_table(data, self.layout.plain_names))


def year_span(year: int) -> tuple[datetime, datetime]:
    return datetime(year, 1, 1), datetime(year + 1, 1, 1)


def whole_list(url: str) -> Callable[[Downloader], list[Part]]:
    return lambda _: [Part("list", url)]
