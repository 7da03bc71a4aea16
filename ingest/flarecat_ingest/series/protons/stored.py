"""Store samples of proton flux, and adopt one for each time. Work goes a year at a time."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session
from flarecat_ingest.lists.continuing import replaced_imports
from flarecat_ingest.minutes import minutes
from flarecat_ingest.reading.protons.columns import FLUXES
from flarecat_ingest.series.protons.detecting import runs_of
from flarecat_ingest.sources import FLUX_SOURCES

_FLUXES = list(FLUXES.values())
_TYPES = {"satellite": "Int64", "import_id": "Int64"} | dict.fromkeys(_FLUXES, np.float32)
_RANKS = {name: rank for rank, name in enumerate(FLUX_SOURCES)}

Period = tuple[datetime, datetime]


class Samples(NamedTuple):
    """One file's."""

    source: str
    import_id: int | None
    rows: pd.DataFrame
    """In time order."""

    @property
    def period(self) -> Period:
        return self.rows["time"].iloc[0], self.rows["time"].iloc[-1]

    def within(self, first: datetime, last: datetime) -> pd.DataFrame:
        time = self.rows["time"]
        rows = self.rows.iloc[time.searchsorted(first) : time.searchsorted(last, "right")]
        return rows.assign(source=self.source, import_id=self.import_id)


def store_samples(
    session: Session, new: Iterable[Samples], changed: Iterable[Period] = ()
) -> Counter[str]:
    """Add samples, and adopt anew in their periods and in those that have `changed` otherwise.

    Returns by source how many samples are new.
    """
    files = [(file.period, file) for file in new if len(file.rows)]
    ends: dict[int, list[datetime]] = defaultdict(list)
    for first, last in *changed, *(period for period, _ in files):
        for year in range(first.year, last.year + 1):
            whole = datetime(year, 1, 1), datetime(year, 12, 31, 23, 55)
            ends[year] += max(first, whole[0]), min(last, whole[1])
    paths = dict(session.rows("select import_id, part from source_files where import_id > 0"))
    paths = {key: paths[key] for key in paths.keys() - replaced_imports(session)}
    added: Counter[str] = Counter()
    for year, times in sorted(ends.items()):
        period, within = (min(times), max(times)), "proton_samples where time between $1 and $2"
        stored = session.frame(f"select * from {within}", *period).drop(columns="is_adopted")
        of_year = (file for (first, last), file in files if first.year <= year <= last.year)
        frames = *(file.within(*period) for file in of_year), stored
        rows = pd.concat([frame.astype(_TYPES) for frame in frames])
        rows = _with_revisions(rows.reset_index(drop=True))
        added.update(rows["source"].value_counts().to_dict())
        added.subtract(stored["source"].value_counts().to_dict())
        session.execute(f"delete from {within}", *period)
        session.append("proton_samples", _with_adoption(rows, paths))
        _summarise_months(session, *period)
    return added


def _with_revisions(rows: pd.DataFrame) -> pd.DataFrame:
    """A publisher's newer value, which comes first, replaces its older. A gap replaces nothing."""
    published = rows["import_id"].isna()
    latest = rows[published].groupby(["source", "time"], as_index=False).first()
    return pd.concat([latest, rows[~published]], ignore_index=True)


def _with_adoption(rows: pd.DataFrame, paths: dict[int, str]) -> pd.DataFrame:
    """`paths` has the imports in force. Only the last import of a path counts for any one time."""
    counts = rows["import_id"].isna() | rows["import_id"].isin(paths)
    overlaps = rows[counts & rows["time"].duplicated(keep=False)]
    path = overlaps["import_id"].map(paths)
    latest = overlaps.groupby([path, "time"])["import_id"].transform("max")
    candidates = overlaps[(overlaps["import_id"] == latest).fillna(True)]
    # The satellite with the lower number has nearly always been NOAA's primary one for protons.
    ranked = candidates.assign(
        lacks_10_mev=candidates["p10_pfu"].isna(),
        rank=candidates["source"].map(_RANKS),
        **{name: -candidates[name] for name in _FLUXES},
    ).sort_values(["lacks_10_mev", "rank", "satellite", *_FLUXES, "import_id"])
    losers = overlaps.index.difference(ranked.drop_duplicates("time").index)
    return rows.assign(is_adopted=counts & ~rows.index.isin(losers)).sort_values("time")


def _summarise_months(session: Session, first: datetime, last: datetime) -> None:
    """Runs break at each month's start, so these months' runs depend on no other samples."""
    months = pd.Period(first, "M").start_time, (pd.Period(last, "M") + 1).start_time
    samples = session.frame(
        "select * from proton_flux where time >= $1 and time < $2 order by time", *months
    )
    by_month = samples.groupby(samples["time"].to_numpy().astype("M8[M]").astype("M8[us]"))
    checksums = [(month, _checksum(rows)) for month, rows in by_month]
    for table, rows in (
        ("flux_runs", runs_of(samples)),
        ("flux_months", pd.DataFrame(checksums, columns=["start_time", "sha256"])),
    ):
        session.execute(f"delete from {table} where start_time >= $1 and start_time < $2", *months)
        session.append(table, rows)


def _checksum(samples: pd.DataFrame) -> str:
    values = samples.assign(time=minutes(samples["time"])).astype(float).fillna(-1)
    return hashlib.sha256(values.to_numpy("<f8").tobytes()).hexdigest()
