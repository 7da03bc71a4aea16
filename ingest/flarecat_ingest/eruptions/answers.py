"""Each flare's answers: yes, no or unknown, and when that could have been known."""

from typing import Any

import numpy as np
import pandas as pd

from flarecat_ingest.eruptions.coverage import Spans, covers
from flarecat_ingest.eruptions.linking import BURST_WINDOWS_MIN
from flarecat_ingest.merge.matching import Indices, minutes

# How long after a flare's end its having had none is known. DONKI enters 99% within 18 hours.
NO_CME_AFTER, NO_BURST_AFTER = np.timedelta64(24, "h"), np.timedelta64(1, "h")
_CME_SEEN_WITHIN_MIN = 60
_CME_COLUMNS = {
    "cme_id": "cme_id",
    "start_time": "cme_first_seen_time",
    "speed_kms": "cme_speed_kms",
    "width_deg": "cme_width_deg",
    "direction_deg": "cme_direction_deg",
}


class Answers:
    """Builds the rows of `adopted_eruptions` for some flares."""

    def __init__(self, flares: pd.DataFrame) -> None:
        self._ids = pd.Index(flares["flare_id"])
        end = flares["end_time"].fillna(flares["peak_time"]).fillna(flares["start_time"])
        self._end = end.to_numpy("datetime64[us]")
        self._start_min, self._end_min = minutes(flares["start_time"]), minutes(end)
        self._columns: dict[str, Any] = {"flare_id": self._ids}
        self._answered = np.zeros(len(flares), bool)

    def add_cmes(self, cmes: pd.DataFrame, watched: list[Spans]) -> None:
        """Of a flare's CMEs, that of largest speed times width counts."""
        speed, width, direction = (
            np.nan_to_num(cmes[name].to_numpy(float), nan=1)
            for name in ("speed_kms", "width_deg", "direction_deg")
        )
        order = np.lexsort((direction, minutes(cmes["start_time"]), -speed * width))
        covered = covers(watched, self._start_min, self._end_min + _CME_SEEN_WITHIN_MIN)
        self._add("has_cme", "cme_known_at", _CME_COLUMNS, cmes, order, covered, NO_CME_AFTER)

    def add_bursts(self, bursts: pd.DataFrame, burst_type: str, watched: list[Spans]) -> None:
        """Of a flare's bursts of that type, the first counts."""
        name = f"type_{burst_type.lower()}"
        order = np.argsort(minutes(bursts["start_time"]), stable=True)
        order = order[(bursts["burst_type"] == burst_type).to_numpy(bool)[order]]
        until = self._end_min + BURST_WINDOWS_MIN[burst_type][1]
        covered = covers(watched, self._start_min, until)
        columns = {"start_time": f"{name}_time"}
        self._add(name, f"{name}_known_at", columns, bursts, order, covered, NO_BURST_AFTER)

    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self._columns)[self._answered]

    def _add(
        self,
        answer: str,
        known_at: str,
        columns: dict[str, str],
        eruptions: pd.DataFrame,
        order: Indices,
        covered: np.ndarray,
        none_known_after: np.timedelta64,
    ) -> None:
        """Yes, by each flare's first eruption in `order`; else no, if a list was watching.

        What only a selective list has counts where nothing else is known, and gets no `known_at`.
        """
        flare = self._ids.get_indexer(eruptions["flare_id"])
        selected = eruptions["selected"].to_numpy(bool)
        order = order[flare[order] >= 0]
        order = order[~(selected[order] & covered[flare[order]])]
        last_first = order[np.argsort(selected[order], stable=True)][::-1]
        chosen = np.full(len(covered), -1)
        chosen[flare[last_first]] = last_first
        yes = chosen >= 0

        for theirs, ours in columns.items():
            self._columns[ours] = eruptions[theirs].array.take(chosen, allow_fill=True)
        stamps = eruptions["known_at"].to_numpy("datetime64[us]")
        known = np.where(covered, self._end + none_known_after, np.datetime64("NaT", "us"))
        known[yes] = np.where(selected, np.datetime64("NaT", "us"), stamps)[chosen[yes]]
        self._columns |= {answer: pd.arrays.BooleanArray(yes, ~(yes | covered)), known_at: known}
        self._answered |= yes | covered
