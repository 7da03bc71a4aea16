"""What each source said, kept after it is revised."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from flarecat_catalog.schema.base import Base, column, unindexed_key


class Record:
    record_id: Mapped[int] = column("The record.")
    file_id: Mapped[int] = column("The file that first had it.", refers_to="source_files.file_id")
    line: Mapped[int] = column("Its line, or its position in a JSON array or HTML table, from 1.")
    superseded_by: Mapped[int | None] = column(
        "The file that revised or withdrew it; NULL while it is current.",
        refers_to="source_files.file_id",
    )
    row_hash: Mapped[str] = column("Fingerprint of its values, by which a revision is noticed.")
    raw: Mapped[str] = column("The row as the file has it.")


class FlareRecord(Record, Base):
    """One source's report of one flare. Fluxes are on the scale the source used."""

    __tablename__ = "flare_records"
    __mapper_args__ = unindexed_key("record_id")

    start_time: Mapped[datetime] = column("Start of the flare.")
    peak_time: Mapped[datetime | None] = column("Peak of the long-channel (1-8 Å) flux.")
    end_time: Mapped[datetime | None] = column("End of the flare.")
    reported_class: Mapped[str | None] = column("GOES class as listed.")
    reported_flux_wm2: Mapped[float | None] = column("Long-channel peak flux as listed.")
    reported_fluence_jm2: Mapped[float | None] = column("Long-channel fluence as listed.")
    operational_scale: Mapped[bool] = column("Whether those fluxes are 0.7 of the true ones.")
    satellite: Mapped[int | None] = column("GOES satellite number.")
    latitude_deg: Mapped[float | None] = column("Heliographic latitude, north positive.")
    longitude_deg: Mapped[float | None] = column("Stonyhurst longitude, west positive.")
    active_region: Mapped[int | None] = column("NOAA region number, five digits after 2002.")
    is_thermal: Mapped[bool] = column("Whether the row is a thermal measurement, not a listing.")
    tmax_mk: Mapped[float | None] = column("Peak temperature.")
    tmax_time: Mapped[datetime | None] = column("Time of the peak temperature.")
    emmax_1e49: Mapped[float | None] = column("Peak emission measure, in 1e49 cm^-3.")
    emmax_time: Mapped[datetime | None] = column("Time of the peak emission measure.")
    duration_min: Mapped[float | None] = column("A thermal table's own duration.")
    peak_to_end_min: Mapped[float | None] = column("Its own minutes from the peak to the end.")
    tmax_to_end_min: Mapped[float | None] = column("Its own minutes from Tmax to the end.")
    emmax_to_end_min: Mapped[float | None] = column("Its own minutes from EMmax to the end.")
    stated_spe: Mapped[bool | None] = column("The row's own label, if it has one.")
    note: Mapped[str | None] = column("What is wrong with a value, or why one was left NULL.")


class EventRecord(Record, Base):
    """One list's report of one proton event. What it says of the flare serves only to find it."""

    __tablename__ = "event_records"
    __mapper_args__ = unindexed_key("record_id")

    start_time: Mapped[datetime] = column("When protons above 10 MeV passed 10 pfu.")
    peak_time: Mapped[datetime | None] = column("Time of the highest proton flux.")
    peak_pfu: Mapped[float | None] = column("Highest flux of protons above 10 MeV.")
    flare_time: Mapped[datetime | None] = column("Peak of the flare that the list names.")
    flare_class: Mapped[str | None] = column("That flare's class, as the list gives it.")
    far_side: Mapped[bool] = column("Whether the list puts the origin beyond the limb.")
    note: Mapped[str | None] = column("What is wrong with a value, or why one was left NULL.")
