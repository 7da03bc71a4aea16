"""Which column of a list or a series holds what, by its heading and its values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.reading import times
from flarecat_ingest.reading.tables import Table, plain_name

UNUSED = "unused"  # `--map THEIRS=unused` leaves a column out.

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z\d]*|\d+")
# These say how a value is written, and not what it is.
_OF_TIMES = {"time", "date", "datetime", "t", "ut", "utc", "mjd", "jd"}
_NOTATION = _OF_TIMES | {"deg", "kms", "km", "s", "arcsec", "asec"}
_DATE_PARTS = ("year yr yyyy", "month mo mon", "day da dd")
_CLOCK_PARTS = ("hour hr hh", "minute min", "second sec ss")

Test = Callable[[str], object]
"""Whether a cell could be of some column. It may say no with a ValueError."""


@dataclass(frozen=True)
class Vocabulary:
    """What people call the columns of one kind of table."""

    spellings: Mapping[str, str]
    """Our name, then theirs, best first. The first time is the row's own, and goes with `date`."""
    own_words: str = ""
    """What the rows are. In a table of CMEs, `cme_speed` is `speed`."""
    tests: Mapping[str, Test] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """Ours. Each further time may have a date of its own."""
        return list(dict.fromkeys([*self.spellings, *map(date_column, self._times[1:])]))

    @property
    def _times(self) -> list[str]:
        return [name for name in self.spellings if name.endswith("time")]

    def spellings_of(self, name: str) -> list[str]:
        return list(map(plain_name, [name, *self.spellings.get(name, "").split()]))

    def find(
        self, table: Table, mapped: Mapping[int, str], name_of: Callable[[str], str] = plain_name
    ) -> dict[str, int]:
        """Where each of our columns is. What the user has `mapped` comes before any heading."""
        free = {n: name_of(heading) for n, heading in enumerate(table.columns) if n not in mapped}
        stems = {
            n: stem(table.columns[n], self.own_words)
            for n, name in free.items()
            if name == plain_name(table.columns[n])
        }
        untimed = {
            n: text for n, text in stems.items() if _OF_TIMES.isdisjoint(words_of(table.columns[n]))
        }
        found: dict[str, int] = {}
        for name in self.names:
            spellings = self.spellings_of(name)
            places = [n for n, ours in mapped.items() if plain_name(ours) in spellings]
            places = [n for n in places if n not in found.values()]
            if not places:
                ranked = _ranked_candidates(
                    spellings, free, stems if name in self._times else untimed
                )
                places = self._best_fitting(table, name, ranked)
            if len(places) > 1:
                twins = " and ".join(table.columns[n] for n in places)
                raise FlarecatError(f"{twins} hold the same thing, {name}; --map the one to use")
            if places:
                found[name] = places[0]
                free.pop(places[0], None)
        return self._with_own_dates(table, found, mapped)

    def _best_fitting(self, table: Table, name: str, ranked: list[list[int]]) -> list[int]:
        """The best named columns that hold such values. `max` may be a time, or a flux."""
        test = times.could_be_time if name in self._times else self.tests.get(name)
        if name in self._times:
            ranked = [[n for n in places if not _holds_days(table, n)] for places in ranked]
        ranked = list(filter(None, ranked))
        if test is None or not table.rows:
            return next(iter(ranked), [])
        for places in ranked:
            shares = {n: share_passing(table, n, test) for n in places}
            if (best := max(shares.values())) >= 0.5:
                return [n for n in places if shares[n] == best]
        # A column that is empty, or named beyond doubt, is kept, so that its faults are reported.
        for places in ranked:
            heading = table.columns[places[0]]
            plainly_named = plain_name(heading) in (plain_name(name), name.split("_")[-1])
            if plainly_named or name == self._times[0] or not table.sample(places[0]):
                return places
        return []

    def _with_own_dates(
        self, table: Table, found: dict[str, int], mapped: Mapping[int, str]
    ) -> dict[str, int]:
        """`start_date` goes with `start_time`, whatever other dates the table has."""
        dates = {
            _without_date_or_time(heading): n
            for n, heading in enumerate(table.columns)
            if re.search("date(?!time)", plain_name(heading)) and n not in mapped
        }
        for name in self._times:
            ours = "date" if name == self._times[0] else date_column(name)
            if name in found and found.get(ours) not in mapped:
                place = dates.get(_without_date_or_time(table.columns[found[name]]))
                if place is not None and place not in found.values():
                    found[ours] = place
            elif name not in found and ours not in self.spellings:
                found.pop(ours, None)
        return found


def find_series_columns(
    headings: Sequence[str],
    mapped: Mapping[int, str],
    roles: Iterable[str],
    role_of: Callable[[str], str | None],
) -> dict[str, int]:
    """Each role's position in a light curve or in proton flux.

    All spellings of a role rank alike, so that two columns for one role get a question.
    """
    found = Vocabulary(dict.fromkeys(roles, "")).find(
        Table(list(headings), [], []), mapped, lambda heading: plain_name(role_of(heading) or "")
    )
    if "time" not in found and "date" in found:
        found["time"] = found.pop("date")
    for position, heading in enumerate(headings):
        if heading in ("", "index", "__index_level_0__"):  # How pandas writes an index of times.
            found.setdefault("time", position)
    return found


def date_column(time_column: str) -> str:
    return time_column.removesuffix("time") + "date"


def words_of(heading: str) -> list[str]:
    """In lower case, and without a unit in brackets."""
    return [word.lower() for word in _WORD.findall(re.split(r"(?<=.)[(\[]", heading)[0])]


def stem(heading: str, own_words: str = "") -> str:
    """`start` for `Start UTC`, `time_start` and `startDate`."""
    passed_over = _NOTATION.union(own_words.split())
    return "".join(word for word in words_of(heading) if word not in passed_over)


def share_passing(table: Table, place: int, test: Test) -> float:
    """Of a column's filled cells."""

    def passes(cell: str) -> bool:
        try:
            return bool(test(cell))
        except ValueError:
            return False

    cells = table.sample(place)
    return sum(map(passes, cells)) / max(len(cells), 1)


def with_parts_joined(table: Table) -> Table:
    """Year, month and day in three columns become `date`, and hour and minute become `time`."""
    plain, rows = list(map(plain_name, table.columns)), table.rows
    columns = list(table.columns)
    for joined, parts, needed in ("date", _DATE_PARTS, 3), ("time", _CLOCK_PARTS, 2):
        places = [
            next((n for n, name in enumerate(plain) if name in part.split()), -1) for part in parts
        ]
        if joined in plain or -1 in places[:needed]:
            continue
        last, rows = places[needed - 1], [list(row) for row in rows]
        for row in rows:
            cells = [row[n].zfill(2) for n in places if 0 <= n < len(row) and row[n]]
            if len(cells) >= needed:
                row[last] = ":".join(cells) if joined == "time" else _date_of(*cells)
        # SWPC's lists go on to count the day in two more ways.
        columns = [
            "" if name in parts[needed - 1].split() else was
            for name, was in zip(plain, columns, strict=True)
        ]
        columns[last] = joined
    return replace(table, columns=columns, rows=rows)


def _date_of(year: str, month: str, day: str) -> str:
    return f"{times.full_year(int(year)) if re.fullmatch('[0-9]{2}', year) else year}-{month}-{day}"


def _ranked_candidates(
    spellings: list[str], names: Mapping[int, str], stems: Mapping[int, str]
) -> list[list[int]]:
    """Exact names, then like names, and last a bare `time`, which does not say of what."""
    exact = {spelling: [n for n in names if names[n] == spelling] for spelling in spellings}
    like = [[n for n in names if stems.get(n) == spelling] for spelling in spellings]
    bare = [exact.pop(spelling) for spelling in _OF_TIMES.intersection(spellings[1:])]
    return [*exact.values(), *like, *sorted(bare)]


def _holds_days(table: Table, place: int) -> bool:
    """Whether a column such as `end_date` has dates alone, and so is no time."""
    if "date" not in words_of(table.columns[place]) or "time" in words_of(table.columns[place]):
        return False
    return share_passing(table, place, times.has_time_of_day) < 0.5


def _without_date_or_time(heading: str) -> str:
    return re.sub("date|time|utc?$", "", plain_name(heading))
