"""A user's table under our column names, and what a kind declares to read one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from flarecat_catalog import store
from flarecat_catalog.records import Record
from flarecat_ingest.lists.options import USERS_TABLE, ListOptions
from flarecat_ingest.reading.columns import Test, Vocabulary, share_passing, words_of
from flarecat_ingest.reading.records import Parsed
from flarecat_ingest.reading.rows import Row, TableLayout
from flarecat_ingest.reading.tables import Table, plain_name


class Claim(IntEnum):
    """How much of a table speaks for one kind."""

    NONE = 0
    POSSIBLE = 1
    """A hint, which is enough to make another kind's likely claim a question."""
    LIKELY = 2
    """Enough, if nothing hints at another kind."""
    CLEAR = 3
    """It has the values that define the kind."""
    STATED = 4
    """It says what it is, or was shown not to be of the other kinds."""


@dataclass
class NamedTable:
    """A user's table, seen as a list of one kind."""

    table: Table
    positions: dict[str, int]
    """By our name, the position of each column that is used."""
    mapped: Mapping[int, str]
    """By position, what the user's `--map` calls a column."""
    options: ListOptions
    db: store.Database
    """The catalogue that it is imported into, which may not exist."""
    layout: str = USERS_TABLE

    def heading(self, name: str) -> str:
        """What the file calls one of our columns; empty if it has none."""
        return self.table.columns[self.positions[name]] if name in self.positions else ""

    def called(self, name: str) -> str:
        """The plain name by which a column was recognised."""
        return plain_name(self.mapped.get(self.positions.get(name, -1)) or self.heading(name))

    def cells(self, name: str) -> list[str]:
        if (place := self.positions.get(name)) is None:
            return []
        return [row[place] for row in self.table.rows if place < len(row)]

    def share(self, name: str, test: Test) -> float:
        """Of a column's filled cells, those that pass."""
        return (
            share_passing(self.table, self.positions[name], test) if name in self.positions else 0
        )

    def is_mapped(self, name: str) -> bool:
        return self.positions.get(name) in self.mapped

    @property
    def unused(self) -> list[int]:
        """The named columns that neither we nor the user have a name for."""
        taken = {*self.positions.values(), *self.mapped}
        return [n for n, name in enumerate(self.table.columns) if name and n not in taken]

    def mentions(self, pattern: str) -> bool:
        """Whether any heading has such words, in lower case and with spaces between them."""
        headings = (self.mapped.get(n, name) for n, name in enumerate(self.table.columns))
        return any(re.search(rf"\b({pattern})\b", " ".join(words_of(name))) for name in headings)

    def unit_factor(self, name: str, unit: str) -> float:
        return self.table.unit_factor(self.heading(name), unit) if name in self.positions else 1.0

    def parse(self, read_row: Callable[[Row], Record]) -> Parsed:
        """Read each row, whose cells `read_row` gets under our names."""
        ours = {place: name for name, place in self.positions.items()}
        renamed = replace(self.table, columns=[ours.get(n, "") for n in range(self.width)])
        options = self._settled_options()
        parsed = TableLayout(read_row, (), tuple(self.positions)).parse(renamed, options)
        used = [(self.table.columns[n], ours[n]) for n in sorted(ours)]
        unused = [self.table.columns[n] for n in self.unused]
        parsed.understood.setdefault("time zone", "as each time itself says")
        parsed.understood["columns"] = ", ".join(a if a == b else f"{a} as {b}" for a, b in used)
        if unused:
            parsed.understood["not used, unless you --map them"] = ", ".join(unused)
        return parsed

    @property
    def width(self) -> int:
        return len(self.table.columns)

    def _settled_options(self) -> ListOptions:
        """With what the headings say of the times."""
        timed = [self.heading(name) for name in self.positions if name.endswith(("time", "date"))]
        in_mjd = any("mjd" in heading.lower() for heading in timed)
        zone = self.options.zone_name(
            [*timed, *map(self.table.units.get, timed, timed), *set(self.cells("time_zone"))],
            self.table.preamble,
        )
        date_order = self.options.date_order or ("mjd" if in_mjd else None)
        return replace(self.options, time_zone=zone, date_order=date_order)


@dataclass(frozen=True)
class UsersTable:
    """How people's own lists of one kind are told, and read."""

    vocabulary: Vocabulary
    needs: str
    """The columns that such a list must have, in words."""
    called: str
    """A pattern for what a column such as `event_type` calls this kind, in lower case."""
    claim: Callable[[NamedTable], Claim]
    read: Callable[[NamedTable], Parsed | None]
    """None if it lacks what it needs."""
    options: tuple[str, ...] = ()
    """Which of `scale`, `satellite` and `target` bear on this kind."""
    name_of: Callable[[str, ListOptions], str] = lambda heading, _: plain_name(heading)
    """The plain name that a heading counts as."""
