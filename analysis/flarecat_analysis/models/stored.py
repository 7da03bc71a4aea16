"""Load a stored model. Neither this nor forecasting needs scikit-learn."""

from dataclasses import dataclass, fields
from datetime import datetime

from flarecat_analysis.models.model import FORMAT_VERSION, Model
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError


@dataclass(frozen=True)
class Trained:
    """A row of `models`, which describes the fields, with the model that it holds."""

    model_id: int
    row_count: int
    positives: int
    first_time: datetime
    last_time: datetime
    row_fingerprint: str
    threshold: float
    sensitive_threshold: float
    simulated: bool
    model: Model

    def __str__(self) -> str:
        return (
            f"Model {self.model_id}{' of a simulated Sun' * self.simulated}: trained on "
            f"{self.row_count:,} flares ({self.positives:,} positive) from "
            f"{self.first_time:%Y-%m-%d} to {self.last_time:%Y-%m-%d}. It warns above probability "
            f"{self.threshold:.2g}, or {self.sensitive_threshold:.2g} when sensitive."
        )


def load_model(session: store.Session, model_id: int | None) -> Trained:
    """A stored model; by default, the newest."""
    stored = [each for (each,) in session.rows("select model_id from models order by 1")]
    if not stored:
        raise FlarecatError("the catalogue has no model yet. Make one with `flarecat train`.")
    if model_id not in (None, *stored):
        raise FlarecatError(f"there is no model {model_id}. The newest is {stored[-1]}.")
    model_id = int(model_id or stored[-1])
    names = [field.name for field in fields(Trained) if field.name != "model"]
    [(version, parameters, *values)] = session.rows(
        f"select format_version, parameters, {', '.join(names)} from models where model_id = $1",
        model_id,
    )
    if version != FORMAT_VERSION:
        raise FlarecatError(
            f"model {model_id} has format {version}, and this flarecat reads format "
            f"{FORMAT_VERSION}. Use the flarecat that trained it, or run `flarecat train`."
        )
    try:
        return Trained(**dict(zip(names, values, strict=True)), model=Model.from_json(parameters))
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise FlarecatError(
            f"model {model_id} has damaged parameters ({error!r}). Run `flarecat train`."
        ) from None
