"""The tables, as SQLAlchemy models."""

from flarecat_catalog.schema import (
    eruptions,
    events,
    flares,
    forecasts,
    provenance,
    records,
    studies,
    thermal,
)
from flarecat_catalog.schema.base import Base

__all__ = [
    "Base",
    "eruptions",
    "events",
    "flares",
    "forecasts",
    "provenance",
    "records",
    "studies",
    "thermal",
]
