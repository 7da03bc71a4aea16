"""Views of CMEs and radio bursts."""

from flarecat_catalog.views.base import View
from flarecat_catalog.views.provenance import SUPERSEDED_AT

_ANSWERS = {
    "cme_known_at": (
        "has_cme",
        "cme_id",
        "cme_first_seen_time",
        "cme_speed_kms",
        "cme_width_deg",
        "cme_direction_deg",
    ),
    "type_ii_known_at": ("type_ii", "type_ii_time"),
    "type_iv_known_at": ("type_iv", "type_iv_time"),
}
_UNSELECTED = ", ".join(
    "".join(f"case when {known_at} is not null then {name} end as {name}, " for name in names)
    + known_at
    for known_at, names in _ANSWERS.items()
)

FLARE_ERUPTIONS = View(
    "flare_eruptions",
    "One flare's CME and bursts as studies and models see them: with the time when each answer "
    "could have been known, and without what only a selective list says.",
    f"select flare_id, {_UNSELECTED} from adopted_eruptions",
    like=("adopted_eruptions",),
)

_FIRST_SEEN = {"first_seen_time": "First sighting by a coronagraph."}

CMES = View(
    "cmes",
    "One physical CME. Its speed, width and direction are on CDAW's scale, whoever gave them.",
    """
    select cme_id, start_time as first_seen_time, flare_id, speed_kms, width_deg,
        position_angle_deg, direction_deg, acceleration_ms2, mass_g, kinetic_energy_erg, remarks,
        speed_3d_kms, half_angle_deg, latitude_deg, longitude_deg, link_probability, known_at,
        selected, source, sources
    from adopted_cmes
    """,
    like=("adopted_cmes",),
    columns=_FIRST_SEEN,
)

RADIO_BURSTS = View(
    "radio_bursts",
    "One physical type II or IV radio burst, however many stations reported it.",
    """
    select burst_id, burst_type, start_time, end_time, flare_id, importance, shock_speed_kms,
        active_region, stations, known_at, selected, source, sources
    from adopted_bursts
    """,
    like=("adopted_bursts",),
)


def _history(kind: str, thing: str, values: str, described: dict[str, str]) -> View:
    return View(
        f"{kind}_history",
        f"One report of one {thing}, current or superseded, with the values that it gave.",
        f"""
        select m.{kind}_id, s.source, r.record_id, {values},
            s.read_at, later.read_at as superseded_at, s.address, r.line, r.raw
        from {kind}_records r
        join source_files s using (file_id)
        left join {kind}_members m using (record_id)
        left join source_files later on later.file_id = r.superseded_by
        """,
        like=(f"{kind}_records", "source_files", f"{kind}_members"),
        columns=SUPERSEDED_AT | described,
    )


VIEWS = (
    CMES,
    RADIO_BURSTS,
    FLARE_ERUPTIONS,
    _history(
        "cme",
        "CME",
        "start_time as first_seen_time, speed_kms, width_deg, position_angle_deg, direction_deg, "
        "speed_3d_kms, half_angle_deg, latitude_deg, longitude_deg, published_at",
        _FIRST_SEEN,
    ),
    _history(
        "burst",
        "radio burst",
        "burst_type, start_time, end_time, importance, shock_speed_kms, active_region, station",
        {},
    ),
)
