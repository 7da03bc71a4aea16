"""The catalogue's tables, as SQLAlchemy models."""

from flarecat_catalog.schema.base import Base
from flarecat_catalog.schema.flares import AdoptedFlare, EventLink, FlareId, FlareLabel, FlareMember
from flarecat_catalog.schema.forecasts import IssuedForecast, ModelFlare, StoredModel
from flarecat_catalog.schema.provenance import (
    IdCounter,
    IngestRun,
    RejectedRow,
    SourceFile,
    SourceOutcome,
)
from flarecat_catalog.schema.records import EventRecord, FlareRecord
from flarecat_catalog.schema.studies import (
    Study,
    StudyCall,
    StudyComparison,
    StudyFeature,
    StudyFit,
    StudyImportance,
    StudyMethod,
    StudyPopulation,
    StudyRow,
    StudyTestRow,
    StudyValue,
)
from flarecat_catalog.schema.thermal import TebbsMeasurement

__all__ = [
    "AdoptedFlare",
    "Base",
    "EventLink",
    "EventRecord",
    "FlareId",
    "FlareLabel",
    "FlareMember",
    "FlareRecord",
    "IdCounter",
    "IngestRun",
    "IssuedForecast",
    "ModelFlare",
    "RejectedRow",
    "SourceFile",
    "SourceOutcome",
    "StoredModel",
    "Study",
    "StudyCall",
    "StudyComparison",
    "StudyFeature",
    "StudyFit",
    "StudyImportance",
    "StudyMethod",
    "StudyPopulation",
    "StudyRow",
    "StudyTestRow",
    "StudyValue",
    "TebbsMeasurement",
]
