"""The lists that a catalogue holds, each with its verdict."""

from collections.abc import Callable, Iterable, Iterator
from typing import Self

import numpy as np
import pandas as pd

from flarecat_catalog.session import Session, quote_text
from flarecat_ingest.lists.options import FLUX, ListOptions
from flarecat_ingest.lists.verdict import Shown, Verdict
from flarecat_ingest.minutes import Indices
from flarecat_ingest.sources import FLUX_SOURCES

FILE_OF_DETECTED = 0  # Stands for the file of the events that the flux shows.

# A file that was read again is of the layout, and has the options, of its latest reading.
_LISTS = """
    select f.source, coalesce(latest.layout, f.layout), coalesce(f.import_id, 0), latest.options,
        array_agg(f.file_id)
    from source_files f
    left join source_files latest on latest.import_id = f.import_id and latest.is_current
    group by 1, 2, 3, 4
    order by 3, 1
"""


class Lists:
    """A report names its list in the column `list`, which is a place in `verdicts`."""

    def __init__(self, file_ids: Iterable[tuple[Verdict, list[int]]]) -> None:
        self.verdicts: list[Verdict] = []
        # These two are found when the lists of flares are judged.
        self.flare_sources: set[str] = set()
        self.selective_temperatures: dict[str, bool] = {}
        list_of_file: dict[int, int] = {}
        for number, (verdict, files) in enumerate(file_ids):
            self.verdicts.append(verdict)
            list_of_file |= dict.fromkeys(files, number)
        self._list_of_file = pd.Series(list_of_file, dtype=np.intp)
        ranked = sorted(self.verdicts, key=lambda verdict: verdict.precedence)
        names = list(dict.fromkeys(verdict.source for verdict in ranked))
        self._sources = pd.Categorical([v.source for v in self.verdicts], names, ordered=True)

    @classmethod
    def read(cls, session: Session) -> Self:
        held = [
            (Verdict.of(source, layout, import_id, ListOptions.from_json(options)), file_ids)
            for source, layout, import_id, options, file_ids in session.rows(_LISTS)
        ]
        if any(verdict.layout in (FLUX, *FLUX_SOURCES) for verdict, _ in held):
            held.append((Verdict(FLUX, FLUX), [FILE_OF_DETECTED]))
        return cls(held)

    def named(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows that have a `file_id`, with their `list`, its `source` (which sorts by precedence),
        and whether it `overrides` or `is_export`.
        """
        numbers = self._list_of_file.reindex(rows["file_id"]).to_numpy(np.intp)
        rows = rows.assign(list=numbers, source=self._sources.take(numbers))
        return rows.assign(
            overrides=self.ask(rows, lambda verdict: verdict.overrides),
            is_export=self.ask(rows, lambda verdict: verdict.is_export),
        )

    def sql(self, wanted: Callable[[Verdict], bool]) -> str:
        """An SQL condition for the records of the sources that have such a list."""
        sources = ", ".join(sorted({quote_text(v.source) for v in self.verdicts if wanted(v)}))
        theirs = f"file_id in (select file_id from source_files where source in ({sources}))"
        return theirs if sources else "false"

    def ask(self, reports: pd.DataFrame, question: Callable[[Verdict], object]) -> np.ndarray:
        """For each report, the answer of its list's verdict."""
        answers = np.array([question(verdict) for verdict in self.verdicts])
        return answers[reports["list"].to_numpy()] if len(answers) else np.zeros(0, bool)

    def by_source(self, reports: pd.DataFrame) -> Iterator[tuple[Verdict, Indices]]:
        """Each source's latest verdict among the reports, and the places of its reports."""
        numbers = reports["list"].to_numpy()
        for rows in reports.groupby("source", observed=True).indices.values():
            yield self.verdicts[numbers[rows].max()], rows

    def reports_of(self, number: int, reports: pd.DataFrame) -> pd.DataFrame:
        """One list's reports. If none is left, its source's, which have replaced them."""
        own = reports[reports["list"] == number]
        return own if len(own) else reports[reports["source"] == self.verdicts[number].source]

    def judge(
        self, imported: pd.DataFrame, shown_by: Callable[[pd.DataFrame], Shown], *, together: str
    ) -> None:
        """Settle each import's verdict by all its rows, and those that agree in `together`."""
        for _, rows in imported.groupby(together, observed=True):
            shown = shown_by(rows)
            for number in rows["list"].unique():
                old = self.verdicts[number]
                new = Verdict.of(old.source, old.layout, old.import_id, old.options, shown)
                self.verdicts[number] = new

    def incomplete_sources(self) -> set[str]:
        return {verdict.source for verdict in self.verdicts if not verdict.complete}

    def rejudged(self, session: Session) -> set[str]:
        """The imported sources whose verdicts are not the stored ones."""
        complete = dict(session.rows("select import_id, is_complete from import_verdicts"))
        picked = dict(session.rows("select source, selective_temperatures from catalog_sources"))
        return {
            verdict.source
            for verdict in self.verdicts
            if verdict.is_import
            and (
                verdict.complete != complete.get(verdict.import_id)
                or self.selective_temperatures.get(verdict.source) != picked.get(verdict.source)
            )
        }

    def store(self, session: Session) -> None:
        imports = [(v.import_id, v.complete) for v in self.verdicts if v.is_import]
        session.replace(
            "import_verdicts", pd.DataFrame(imports, columns=["import_id", "is_complete"])
        )
        selective = self.incomplete_sources()
        is_population = {source: source not in selective for source in self.flare_sources}
        sources = {
            verdict.source: {
                "source": verdict.source,
                "layout": verdict.layout,
                "is_import": verdict.is_import,
                "overrides": verdict.overrides,
                "is_thermal": verdict.traits.thermal,
                "is_papers_table": verdict.traits.thermal and not verdict.is_import,
                "is_population": is_population.get(verdict.source),
                "selective_temperatures": self.selective_temperatures.get(verdict.source),
            }
            for verdict in self.verdicts
        }
        session.replace("catalog_sources", pd.DataFrame(sources.values()))
