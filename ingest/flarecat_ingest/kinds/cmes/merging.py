"""From the lists' reports of CMEs to physical CMEs, and to whether each flare had one."""

import numpy as np
import pandas as pd

from flarecat_catalog.records.cme import ADOPTED_FIELDS, USUALLY_MEASURED_AFTER, Cme
from flarecat_ingest.kinds import KIND_OF
from flarecat_ingest.kinds.cmes.linking import link_cmes
from flarecat_ingest.kinds.cmes.matching import SAME_CME_MIN, group_cmes, with_ranks
from flarecat_ingest.kinds.cmes.watching import shown_by_cmes
from flarecat_ingest.kinds.eruptions.answers import Question, answers
from flarecat_ingest.kinds.eruptions.candidates import Candidates
from flarecat_ingest.kinds.eruptions.merging import adopt_eruptions, store_eruptions, with_standing
from flarecat_ingest.kinds.eruptions.sky import HALO_DEG, raised_for_large_flares, with_sky_values
from flarecat_ingest.lists.coverage import Watch
from flarecat_ingest.lists.held import Lists
from flarecat_ingest.merge.context import Merge, start_within
from flarecat_ingest.minutes import Floats, floats, minutes

_HAD_A_CME = Question(
    answer="has_cme",
    known_at="cme_known_at",
    details={
        "cme_id": "cme_id",
        "start_time": "cme_first_seen_time",
        "speed_kms": "cme_speed_kms",
        "width_deg": "cme_width_deg",
        "direction_deg": "cme_direction_deg",
    },
    seen_within_min=60,
    none_known_after=pd.Timedelta(hours=24),  # DONKI enters 99% within 18 hours.
)


def merge_cmes(merge: Merge, flares: Candidates, ids_with_type_ii: Floats) -> pd.DataFrame:
    """Judges the imported lists, and stores and returns the CMEs that can have changed."""
    lists = merge.lists
    imported = lists.sql(lambda verdict: verdict.is_import)  # All their rows judge and rank them.
    reports = merge.reports("cme_records", [*ADOPTED_FIELDS, "published_at"], or_else=imported)
    reports = on_cdaws_scale(reports)
    # An export of ours holds the selected CMEs too, so its rows prove nothing.
    is_judged = lists.ask(reports, lambda verdict: verdict.is_import and not verdict.is_export)
    lists.judge(reports[is_judged], shown_by_cmes, together="list")
    reports = with_ranks(with_standing(reports, lists), lists)
    reports = group_cmes(reports[start_within(reports, merge.change.read)], lists)
    cmes = adopt_cmes(reports, lists, flares, ids_with_type_ii)
    return store_eruptions(merge, KIND_OF[Cme], cmes, reports, SAME_CME_MIN)


def on_cdaws_scale(reports: pd.DataFrame) -> pd.DataFrame:
    """`on_sky` marks those that were measured in the plane of the sky, and not converted."""
    on_sky = reports["speed_kms"].notna() | reports["width_deg"].notna()
    return with_sky_values(reports.assign(on_sky=on_sky))


def adopt_cmes(
    reports: pd.DataFrame, lists: Lists, flares: Candidates, ids_with_type_ii: Floats
) -> pd.DataFrame:
    known_at = reports["published_at"].fillna(reports["start_time"] + USUALLY_MEASURED_AFTER)
    known_at = np.maximum(known_at, reports["start_time"])
    reports = reports.assign(
        known_at=known_at, speed_known_at=known_at.where(reports["speed_kms"].notna())
    )
    cmes = adopt_eruptions(
        reports, lists, [*ADOPTED_FIELDS, "known_at", "speed_known_at", "on_sky"]
    )
    cmes["known_at"] = cmes.pop("speed_known_at").fillna(cmes["known_at"])
    cmes["position_angle_deg"] = cmes["position_angle_deg"].mask(cmes["width_deg"] == HALO_DEG)
    parent, chance = link_cmes(cmes, flares, ids_with_type_ii)
    of_large_flare = np.append(flares.size >= 0, False)[parent]  # False for the row -1.
    cmes = raised_for_large_flares(cmes, of_large_flare & ~cmes.pop("on_sky").to_numpy(bool))
    return cmes.assign(flare_id=flares.ids_of(parent), link_probability=chance.round(3))


def cme_answers(flares: pd.DataFrame, cmes: pd.DataFrame, watches: list[Watch]) -> pd.DataFrame:
    """Of a flare's CMEs, that of largest speed times width counts."""
    speed, width, direction = (
        np.nan_to_num(floats(cmes[name]), nan=1)
        for name in ("speed_kms", "width_deg", "direction_deg")
    )
    largest_first = np.lexsort((direction, minutes(cmes["start_time"]), -speed * width))
    return answers(_HAD_A_CME, flares, cmes.iloc[largest_first], watches)
