"""Which reports are of one CME."""

import numpy as np
import pandas as pd

from flarecat_ingest.kinds.eruptions.sky import degrees_apart
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.merge.grouping import group_reports, leaders
from flarecat_ingest.merge.pairing import cheapest_pairs, near, partner_rows
from flarecat_ingest.minutes import Indices, floats, minutes

# DONKI dates a CME by whichever coronagraph it used, often over an hour after CDAW.
SAME_CME_MIN = 90
_SAME_TIME_MIN = 30  # Where a list gives no direction.
_SAME_DIRECTION_DEG = 45


def group_cmes(reports: pd.DataFrame, lists: Lists) -> pd.DataFrame:
    """The reports by precedence, with their `group`. They need `rank`."""
    reports = reports.sort_values(["rank", "start_time", "row_hash"], ignore_index=True)
    time = minutes(reports["start_time"])
    speed, width, direction = (
        floats(reports[name]) for name in ("speed_kms", "width_deg", "direction_deg")
    )
    publisher = lists.ask(reports, lambda v: v.layout if v.in_publishers_format else "")

    def partners(rows: Indices, leader: Indices) -> Indices:
        earlier = leaders(leader)
        i, j = near(time[rows], time[earlier], SAME_CME_MIN)
        a, b = rows[i], earlier[j]
        apart, turned = np.abs(time[a] - time[b]), degrees_apart(direction[a], direction[b])
        reach = np.fmax(_SAME_DIRECTION_DEG, np.fmax(width[a], width[b]) / 2)
        same = np.where(np.isnan(turned), apart <= _SAME_TIME_MIN, turned <= reach)
        # One publisher gives one CME the same time in each of its files.
        same &= (apart < 1) | (publisher[a] != publisher[b]) | (publisher[a] == "")
        unlike = [turned / reach, *(np.abs(np.log(x[a] / x[b])) for x in (speed, width))]
        cost = apart / _SAME_TIME_MIN + np.nan_to_num(np.array(unlike), nan=0.5).sum(axis=0)
        return partner_rows(cheapest_pairs(i[same], j[same], cost[same], len(rows)), earlier, rows)

    return reports.assign(group=group_reports(reports, ["rank"], partners))


def with_ranks(reports: pd.DataFrame, lists: Lists) -> pd.DataFrame:
    """`rank` is the place of a report's list: by standing, and then measured before converted."""
    keys = {}
    for number, rows in reports.groupby("list"):
        verdict, converted = lists.verdicts[number], not rows["on_sky"].any()
        # Of two imports in one publisher's format, the one with the later stamp goes first.
        age = -np.nan_to_num(minutes(rows["published_at"])).max()
        content = rows["row_hash"].min(), len(rows)
        rank = verdict.standing, verdict.overrides, converted, verdict.precedence
        keys[number] = rank, age, content
    places = {number: place for place, number in enumerate(sorted(keys, key=keys.__getitem__))}
    return reports.assign(rank=reports["list"].map(places).to_numpy(np.intp))
