"""The view of adopted values that some source contradicts."""

from flarecat_catalog.targets import TARGETS
from flarecat_catalog.views.base import View, minutes, true_scale

# Lists differ by less than these without either being wrong.
_POSITION_DEG, _PEAK_MIN, _FLUX_SHARE, _PFU_SHARE, _CME_SHARE = 5, 5, 0.1, 0.25, 0.1

_REPORTS = """adopted_flares f join flare_members using (flare_id)
    join flare_records r using (record_id) join source_files s using (file_id)
    where r.superseded_by is null"""
_EVENT_REPORTS = """adopted_events e join event_links l using (event_id)
    join event_records r using (record_id) join source_files s using (file_id)
    left join adopted_flares f on f.flare_id = e.flare_id
    left join adopted_flares named on named.flare_id = l.flare_id
    where true"""
_CME_REPORTS = """adopted_cmes f join cme_members using (cme_id)
    join cme_records r using (record_id) join source_files s using (file_id)
    where r.superseded_by is null"""


def _position(row: str) -> str:
    def part(degrees: str, positive: str, negative: str) -> str:
        digits = f"cast(cast(round(cast(abs({degrees}) as numeric)) as integer) as varchar)"
        side = f"case when {degrees} < 0 then '{negative}' else '{positive}' end"
        return f"coalesce({side} || regexp_replace({digits}, '^(.)$', '0\\1'), '')"

    return f"{part(f'{row}.latitude_deg', 'N', 'S')} || {part(f'{row}.longitude_deg', 'W', 'E')}"


def _flare(row: str) -> str:
    size = f"coalesce({row}.reported_class, {row}.goes_class, 'flare')"
    return f"{size} || ' of ' || cast({row}.start_time as varchar)"


def _differences(
    field: str, adopted: str, adopted_source: str, listed: str, where: str, rows: str = _REPORTS
) -> str:
    event_id = "e.event_id" if rows == _EVENT_REPORTS else "cast(null as bigint)"
    time = "e.start_time" if rows == _EVENT_REPORTS else "f.start_time"
    return f"""
    select f.flare_id, {event_id} as event_id, {time} as start_time, '{field}' as field,
        cast({adopted} as varchar) as adopted_value, {adopted_source} as adopted_source,
        cast({listed} as varchar) as listed_value, s.source
    from {rows} and ({where})"""


_PARTS = [
    _differences(
        "position",
        _position("f"),
        "f.position_source",
        _position("r"),
        f"abs(r.longitude_deg - f.longitude_deg) > {_POSITION_DEG} "
        f"or abs(r.latitude_deg - f.latitude_deg) > {_POSITION_DEG}",
    ),
    _differences(
        "class",
        "coalesce(f.reported_class, f.goes_class)",
        "f.flux_source",
        "coalesce(r.reported_class, cast(r.reported_flux_wm2 as varchar))",
        "not r.is_thermal and coalesce(r.reported_class <> f.reported_class, true) and "
        f"abs({true_scale('reported_flux_wm2')} / f.peak_flux_wm2 - 1) > {_FLUX_SHARE}",
    ),
    _differences(
        "region",
        "f.active_region",
        "f.region_source",
        "r.active_region",
        "r.active_region <> f.active_region",
    ),
    _differences(
        "peak_time",
        "f.peak_time",
        "f.peak_time_source",
        "r.peak_time",
        f"abs({minutes('f.peak_time', 'r.peak_time')}) > {_PEAK_MIN}",
    ),
    *(
        _differences(
            target.column,
            f"f.{target.column}",
            "cast(null as varchar)",
            f"s.{target.column}",
            f"s.{target.column} <> f.{target.column}",
            "adopted_flares f join (select *, label_list as source from flare_labels) s "
            "using (flare_id) where true",
        )
        for target in TARGETS.values()
    ),
    _differences(
        "parent",
        _flare("f"),
        "e.parent_source",
        _flare("named"),
        "l.flare_id <> coalesce(e.flare_id, 0)",
        _EVENT_REPORTS,
    ),
    _differences(
        "peak_pfu",
        "e.peak_pfu",
        "cast(null as varchar)",
        "r.peak_pfu",
        f"abs(r.peak_pfu - e.peak_pfu) > {_PFU_SHARE} * e.peak_pfu",
        _EVENT_REPORTS,
    ),
    *(
        _differences(
            f"cme_{name}",
            f"f.{name}",
            "f.source",
            f"r.{name}",
            f"abs(r.{name} - f.{name}) > {_CME_SHARE} * f.{name}",
            _CME_REPORTS,
        )
        for name in ("speed_kms", "width_deg")
    ),
]

VIEWS = (
    View(
        "disagreements",
        f"One adopted value that one source contradicts: a position by over {_POSITION_DEG}°, a "
        f"class by over {_FLUX_SHARE:.0%}, a peak time by over {_PEAK_MIN} minutes, a proton flux "
        f"by over {_PFU_SHARE:.0%}, a CME's speed or width by over {_CME_SHARE:.0%}, or a region, "
        "label or parent at all.",
        "\n    union all".join(_PARTS),
        columns={
            "flare_id": "The flare; for a value of an event or a CME, its adopted parent.",
            "event_id": "The event, if the value is an event's.",
            "start_time": "Start of the flare or the event, or the CME's first sighting.",
            "field": "`position`, `class`, `region`, `peak_time`, a label's column, `parent`, "
            "`peak_pfu`, `cme_speed_kms` or `cme_width_deg`.",
            "adopted_value": "The value in the catalogue, as text.",
            "adopted_source": "Its source; NULL for a label or a proton flux.",
            "listed_value": "The other source's value, as text.",
            "source": "That source.",
        },
    ),
)
