"""Checksums of the content. They are views, so they are computed when asked for and never stale."""

from zlib import crc32

from flarecat_catalog.targets import TARGETS
from flarecat_catalog.units import unit_of
from flarecat_catalog.views.base import View

_LABELS = " ".join(target.column for target in TARGETS.values())
_LIST_LABELS = f"flare_id label_list {_LABELS} peak_pfu flare_end_to_onset_min"
_OF_AN_ERUPTION = "flare_id known_at selected source sources start_time"
_THERMAL = """origin tmax_mk emmax_1e49 net_long_flux_wm2 failure duration_min peak_to_end_min
    tmax_to_end_min emmax_to_end_min start_to_peak_min start_to_tmax_min start_to_emmax_min"""

# What counts as content: no id, path or time of reading. `flare_id` stands for that flare's times
# and flux. A test names any table or column that is neither here nor known to be no content.
CONTENT = {
    "adopted_flares": f"""start_time peak_time end_time goes_class reported_class peak_flux_wm2
        fluence_jm2 latitude_deg longitude_deg active_region satellite solar_cycle {_LABELS}
        peak_saturated during_event in_population settled sources time_source peak_time_source
        end_time_source flux_source class_source fluence_source position_source region_source
        optical_times""",
    "flare_labels": _LIST_LABELS,
    "presumed_labels": _LIST_LABELS,
    "isolated_labels": "flare_id target",
    "event_onsets": "flare_id target onset_time peak_pfu",
    "adopted_events": """flare_id start_time peak_time end_time peak_pfu is_spe far_side
        onset_100mev_time peak_100mev_time peak_100mev_pfu gle_number source_latitude_deg
        source_longitude_deg start_is_day no_flare_reason source sources parent_source targets
        onset_unseen seen_until""",
    "adopted_cmes": f"""{_OF_AN_ERUPTION} link_probability speed_kms width_deg position_angle_deg
        direction_deg acceleration_ms2 mass_g kinetic_energy_erg remarks speed_3d_kms
        half_angle_deg latitude_deg longitude_deg""",
    "adopted_bursts": f"""{_OF_AN_ERUPTION} end_time burst_type importance shock_speed_kms
        active_region stations""",
    "adopted_eruptions": """flare_id has_cme cme_first_seen_time cme_speed_kms cme_width_deg
        cme_direction_deg cme_known_at type_ii type_ii_time type_ii_known_at type_iv type_iv_time
        type_iv_known_at""",
    "thermal_measurements": f"""flare_id {_THERMAL} start_time peak_time end_time tmax_time
        emmax_time net_short_flux_wm2 satellite selective rise_tmax_mk censored provisional""",
    "thermal_rows": f"row_number {_THERMAL} caused_spe",
    "flare_tebbs": """flare_id listed_flux_wm2 short_peak_time tmax_low_mk tmax_high_mk
        emmax_low_1e49 emmax_high_1e49 short_background_wm2 long_background_wm2 hot_test rise_test
        onset_test rise_samples cadence_s peak_saturated""",
    "flux_months": "start_time sha256",
    "daily_forecast_records": """start_time issued_at day_1_probability day_2_probability
        day_3_probability""",
    "watched_spans": "kind source watching_for start_time end_time",
    "catalog_sources": "source is_import overrides is_papers_table is_thermal is_population",
}


_FLARE_KEY = "start_time", "peak_time", "peak_flux_wm2"
_PRIME = 2**31 - 1


def _as_integer(cell: str) -> str | None:
    """SQL for a time or a number as an integer that is the same on both backends.

    None for any other cell. A cell's name tells its type.
    """
    column = cell.partition(".")[2]
    if column.endswith(("time", "_at", "_until")):
        return f"cast(date_part('epoch', {cell}) * 1000000 as bigint)"
    if column in ("active_region", "row_number"):
        return f"cast({cell} as bigint)"
    if not (unit_of(column) or column.endswith("probability")):
        return None
    # The logarithm keeps nine digits. Beyond those, computed values differ between machines.
    size = f"least(abs(cast({cell} as double precision)), 1e308) + 5e-324"
    return f"cast(sign({cell}) * (1000 + ln({size})) * 1e9 as bigint)"


def _sha256_of_all(text: str) -> str:
    """An aggregate that takes no notice of the rows' order."""
    joined = f"""coalesce(string_agg({text}, '' order by {text} collate "C"), '')"""
    return f"right(cast(sha256(cast({joined} as bytea)) as text), 64)"  # PostgreSQL prefixes \x.


def _checksum_of(table: str, columns: list[str]) -> str:
    """Printing and hashing each row is slow, so rows with the same texts are summed first.

    A row's numbers become one remainder, and each group sums the squares of its remainders. Unlike
    a plain sum, that changes when two rows swap a value.
    """
    cells = [f"t.{column}" for column in columns if column != "flare_id"]
    rows = f"{table} t"
    if "flare_id" in columns:
        cells += [f"f.{column}" for column in _FLARE_KEY]
        rows += " left join adopted_flares f using (flare_id)"
    if table.endswith("_records"):
        rows += " where superseded_by is null"
    texts = [cell for cell in cells if not _as_integer(cell)]
    terms = [
        f"coalesce({number} % {_PRIME}, -1) * {crc32(cell.encode()) // 64}"
        for cell in cells
        if (number := _as_integer(cell))
    ]
    remainder = f"cast(({' + '.join(terms) or 0}) % {_PRIME} as bigint) as remainder"
    shown = (f"cast({text} as text)" for text in [*texts, "count(*)", "sum(remainder * remainder)"])
    joined = ", '|', ".join(shown)
    # The offsets keep PostgreSQL from computing a value anew wherever it is used.
    return f"""
    select cast('{table}' as varchar) as part, cast(coalesce(sum(n), 0) as bigint) as row_count,
        {_sha256_of_all("group_md5")} as sha256
    from (
        select count(*) as n, md5(concat({joined})) as group_md5
        from (select {"".join(f"{text}, " for text in texts)}{remainder} from {rows} offset 0) t
        group by ({", ".join(texts)}) offset 0
    ) hashed
    """


CONTENT_CHECKSUMS = View(
    "content_checksums",
    "One part of the content. Where two catalogues' checksums differ, this shows in which.",
    " union all ".join(_checksum_of(table, names.split()) for table, names in CONTENT.items()),
    columns={
        "part": "The table or view.",
        "row_count": "Its rows.",
        "sha256": "Their checksum, in any order and without their ids.",
    },
)

CONTENT_SHA256 = f"""
    select {_sha256_of_all("(part || sha256)")} from content_checksums where row_count > 0"""
