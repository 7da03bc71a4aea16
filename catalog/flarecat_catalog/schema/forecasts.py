"""Stored forecasters, and every forecast as it was issued."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from flarecat_catalog.schema.base import Base, column, unindexed_key
from flarecat_catalog.schema.flares import FLARE_ID

MODEL_ID = "models.model_id"


class StoredModel(Base):
    """One trained forecaster, as plain numbers."""

    __tablename__ = "models"
    __mapper_args__ = unindexed_key("model_id")

    model_id: Mapped[int] = column("The model. An id is never reused.")
    created_at: Mapped[datetime] = column("When it was stored.")
    training_filter: Mapped[str | None] = column("The `--where` that chose its flares.")
    row_count: Mapped[int] = column("Flares it trained on.")
    positives: Mapped[int] = column("Those that caused a proton event.")
    first_time: Mapped[datetime] = column("Start of the first of them.")
    last_time: Mapped[datetime] = column("Start of the last of them.")
    row_fingerprint: Mapped[str] = column("SHA-256 of their times, labels and inputs.")
    threshold: Mapped[float] = column("It warns above this probability: that of best HSS.")
    sensitive_threshold: Mapped[float] = column("The probability of best TSS.")
    format_version: Mapped[int] = column("Version of the layout and meaning of `parameters`.")
    parameters: Mapped[str] = column("Its coefficients and its inputs' distribution, as JSON.")
    package_versions: Mapped[str] = column("Versions of Python and the libraries used, as JSON.")
    simulated: Mapped[bool] = column("Whether the catalogue holds a simulated Sun.")


class ModelFlare(Base):
    """One flare that a model trained on."""

    __tablename__ = "model_flares"
    __mapper_args__ = unindexed_key("model_id", "flare_id")

    model_id: Mapped[int] = column("The model.", refers_to=MODEL_ID)
    flare_id: Mapped[int] = column("The flare.", refers_to=FLARE_ID)


class IssuedForecast(Base):
    """One forecast, with the flare as it was known then. A revision adds a row."""

    __tablename__ = "issued_forecasts"
    __mapper_args__ = unindexed_key("forecast_id")

    forecast_id: Mapped[int] = column("The forecast. Later ones have higher ids.")
    model_id: Mapped[int] = column("The model.", refers_to=MODEL_ID)
    flare_id: Mapped[int | None] = column("The flare; NULL if it was typed.", refers_to=FLARE_ID)
    issued_at: Mapped[datetime] = column("When it was issued.")
    probability: Mapped[float] = column("Probability that the flare causes a proton event.")
    uncertainty: Mapped[float] = column(
        "Its standard deviation over the missing inputs and the coefficients' errors."
    )
    missing_inputs: Mapped[str | None] = column("The model's inputs that were unknown.")
    start_time: Mapped[datetime] = column("Start of the flare.")
    peak_time: Mapped[datetime | None] = column("Peak of the flare.")
    end_time: Mapped[datetime | None] = column("End of the flare; NULL while it is in progress.")
    goes_class: Mapped[str] = column("Its class, on the true scale.")
    peak_flux_wm2: Mapped[float] = column("Its peak flux, on the true scale.")
    fluence_jm2: Mapped[float | None] = column("Its fluence, on the true scale.")
    latitude_deg: Mapped[float | None] = column("Its listed latitude, north positive.")
    longitude_deg: Mapped[float | None] = column("Its listed longitude, west positive.")
    active_region: Mapped[int | None] = column("Its NOAA region number.")
