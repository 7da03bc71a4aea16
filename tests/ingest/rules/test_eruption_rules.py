import numpy as np
import pandas as pd
import pytest

from flarecat_catalog.records.burst import Burst
from flarecat_catalog.records.cme import Cme
from flarecat_ingest.kinds.bursts.matching import group_bursts
from flarecat_ingest.kinds.cmes.matching import group_cmes, with_ranks
from flarecat_ingest.kinds.cmes.merging import adopt_cmes, cme_answers, on_cdaws_scale
from flarecat_ingest.kinds.cmes.watching import cme_watches
from flarecat_ingest.kinds.eruptions.candidates import Candidates
from flarecat_ingest.kinds.eruptions.merging import with_standing
from tests.ingest.rules.made import DAY, at, burst, cme, files, held, publisher, users, values

PEAK = 10 * DAY
FLARE = pd.DataFrame(
    {
        "flare_id": [1],
        "start_time": at(PEAK - 20),
        "peak_time": at(PEAK),
        "end_time": at(PEAK + 30),
        "peak_flux_wm2": 1e-4,
        "latitude_deg": np.nan,
        "longitude_deg": np.nan,
        "active_region": np.nan,
        "in_population": True,
    }
)
FAINT = [cme(minute + 300, 200, 10, 5) for minute in range(0, 20 * DAY, 720)]
WITH_AN_OUTAGE = [each for each in FAINT if not at(9 * DAY) < each.start_time < at(14 * DAY)]
SPARSE = [cme(8 * DAY), cme(12 * DAY)]
HALO = cme(PEAK + 25, 1100, 360, 90)


def answer(*listed):
    """The flare's `has_cme`, its CME's speed, and whether studies see them."""
    records, lists = held(Cme, *listed)
    reports = group_cmes(with_ranks(with_standing(on_cdaws_scale(records), lists), lists), lists)
    cmes = adopt_cmes(reports, lists, Candidates.of(FLARE), np.zeros(0)).assign(cme_id=1)
    watches = cme_watches(records, files(lists), lists)
    row = cme_answers(FLARE, cmes, watches).iloc[0]
    return *values(row[["has_cme", "cme_speed_kms"]]), pd.notna(row["cme_known_at"])


@pytest.mark.parametrize(
    ("published", "mine", "complete", "expected"),
    [
        (FAINT, [], False, (False, None, True)),
        ([*FAINT, cme(PEAK - 60, 1700, 170)], [], False, (False, None, True)),
        (
            [*FAINT, cme(PEAK + 10, 1700, 170)],
            [HALO._replace(start_time=at(PEAK + 45))],
            True,
            (True, 1700, True),
        ),
        (FAINT, [HALO], True, (False, None, True)),
        (WITH_AN_OUTAGE, SPARSE, True, (None, None, False)),
        (WITH_AN_OUTAGE, [HALO], True, (True, 1100, True)),
        (WITH_AN_OUTAGE, [HALO], False, (True, 1100, False)),
        (FAINT[:8], SPARSE, True, (False, None, True)),  # After the publisher's last CME.
    ],
)
def test_a_users_list_answers_only_where_no_publisher_can(published, mine, complete, expected):
    assert answer((publisher("cdaw"), published), (users(complete=complete), mine)) == expected


def test_a_users_speed_ranks_below_a_publishers_cone():
    cone = Cme(
        at(PEAK + 25), speed_3d_kms=1500, half_angle_deg=50, latitude_deg=0, longitude_deg=-60
    )
    alone = answer((publisher("donki-cme"), [cone]))
    assert alone[1] > 1300
    assert answer((publisher("donki-cme"), [cone]), (users(complete=True), [HALO])) == alone


def test_a_users_burst_never_ties_two_published_ones_together():
    listed = (
        (publisher("swpc"), [burst(0, 5), burst(18, 25)]),
        (users(complete=True), [burst(2, 30)]),
    )
    reports, lists = held(Burst, *listed)
    grouped = group_bursts(with_standing(reports.assign(flare_id=np.nan), lists))
    assert list(grouped["group"]) == [0, 1, 0]
