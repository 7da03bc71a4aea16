"""Choose and load a stored model. For the forecaster, neither needs scikit-learn."""

import json
import operator
from dataclasses import fields
from datetime import datetime
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from flarecat_analysis.models.method_model import MethodModel, Trust
from flarecat_analysis.models.staged import StagedModel
from flarecat_analysis.models.trained import Thresholds, Trained
from flarecat_analysis.outlook.model import OutlookModel
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.location import locate
from flarecat_catalog.progress import log
from flarecat_catalog.stages import STAGES
from flarecat_catalog.targets import SPE, find_target

# Raise it whenever the stored numbers, or the inputs they apply to, change their meaning.
FORMAT_VERSION = 3
# Format 3 only adds to format 2, into which a migration turns format 1.
_READABLE_FORMATS = (2, FORMAT_VERSION)
_MODEL_TABLES = (
    "issued_forecasts",
    "issuing_spans",
    "issued_outlooks",
    "model_flares",
    "model_thresholds",
    "model_estimators",
    "models",
)


def load_model(
    model_id: int | None = None, *, db: store.Database = None, trust: Trust = ()
) -> Trained:
    """A stored model, fitted; by default, the newest. Loading runs no code from the catalogue.

    A model that holds classes or functions from outside flarecat, scikit-learn and
    imbalanced-learn loads only if `trust` names them.
    """
    with store.reading(db) as session:
        return read_model(session, model_id, db, trust)


def remove_model(model_id: int, *, db: store.Database = None) -> None:
    """Delete a model, and the forecasts and outlooks it issued. Its id is not used again."""
    with store.reading(db) as session:
        model_id = stored_id(session, operator.index(model_id))
    with store.writing(db) as session:
        for table in _MODEL_TABLES:
            session.execute(f"delete from {table} where model_id = $1", model_id)


def read_model(
    session: store.Session, model_id: int | None, db: store.Database, trust: Trust = ()
) -> Trained:
    model_id = stored_id(session, model_id)
    names = [
        each.name
        for each in fields(Trained)
        if each.name not in ("model", "outlook", "thresholds", "db")
    ]
    [(version, parameters, *values)] = session.rows(
        f"select format_version, parameters, {', '.join(names)} from models where model_id = $1",
        model_id,
    )
    if version not in _READABLE_FORMATS:
        raise FlarecatError(
            f"model {model_id} has format {version}, and this flarecat reads format "
            f"{FORMAT_VERSION}. Use the flarecat that trained it, or run `flarecat train`."
        )
    try:
        numbers = json.loads(parameters)
        model = _model(session, model_id, numbers, trust)
        outlook = OutlookModel.from_numbers(numbers["outlook"]) if numbers.get("outlook") else None
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise FlarecatError(
            f"model {model_id} has damaged parameters ({error!r}). Run `flarecat train`."
        ) from None
    thresholds = session.rows(
        f"select target, stage, {', '.join(Thresholds._fields)} from model_thresholds "
        "where model_id = $1",
        model_id,
    )
    thresholds.sort(key=lambda row: STAGES.index(row[1]))
    return Trained(
        **dict(zip(names, values, strict=True)),
        model=model,
        outlook=outlook,
        thresholds={(target, stage): Thresholds(*rest) for target, stage, *rest in thresholds},
        db=place.resolve() if isinstance(place := locate(db), Path) else db,
    )


def flare_model(
    session: store.Session,
    db: store.Database,
    model: int | Trained | None,
    target: str | None,
    as_of: datetime | None,
    trust: Trust,
) -> tuple[Trained, str]:
    """The model that is to forecast flares, and its target."""
    target = target and find_target(target).name
    if isinstance(model, Trained):
        fingerprint = "select row_fingerprint from models where model_id = $1"
        if session.value(fingerprint, model.model_id) != model.row_fingerprint:
            raise UsageError(f"model {model.model_id} was removed, or belongs to another catalogue")
        trained = model
    elif model is not None:
        trained = read_model(session, model, db, trust)
    else:
        trained = read_model(session, default_model(session, target, as_of), db, trust)
        if not target and trained.target != SPE.name:
            log.warning(
                f"No model forecasts {SPE.name}. "
                f"Model {trained.model_id} forecasts {trained.target}."
            )
        elif trained.model_id != (newest := stored_id(session, None)):
            log.info("Model %d is newer, and is used only with --model %d.", newest, newest)
    name = f"model {trained.model_id}"
    if not trained.target:
        raise UsageError(
            f"{name} was trained on rows of your own. Give it new ones with --rows or --query."
        )
    targets = list(dict.fromkeys(each for each, _ in trained.thresholds))
    if target and target not in targets:
        raise UsageError(f"{name} does not forecast {target}, only {', '.join(targets)}")
    if as_of and trained.last_time and trained.last_time >= as_of:
        log.warning("The training of %s goes on past %s, so it knows what came later.", name, as_of)
    return trained, target or trained.target


class _Candidate(NamedTuple):
    model_id: int
    target: str
    is_own_target: bool
    is_forecaster: bool
    needs: str | None
    last_time: datetime | None


def default_model(
    session: store.Session, target: str | None, before: datetime | None = None
) -> int:
    """The newest forecaster for `target`; else the newest other model, best one without `needs`.

    With `before`, its training flares must all have begun by then.
    """
    stored_id(session, None)
    rows = session.rows(
        "select distinct model_id, t.target, t.target = m.target, "
        "model_id not in (select model_id from model_estimators), needs, last_time "
        "from models m join model_thresholds t using (model_id)"
    )
    models = [_Candidate(*row) for row in rows]
    wanted = target or SPE.name
    suited = [each for each in models if each.target == wanted]
    if not (suited or target):
        suited = [each for each in models if each.is_own_target]
    if not suited:
        command = f"flarecat train --target {target}" if target else "flarecat train"
        raise FlarecatError(
            f"no stored model forecasts {wanted} for flares. Make one with `{command}`."
        )
    if before:
        suited = [each for each in suited if each.last_time and each.last_time < before]
        if not suited:
            raise FlarecatError(
                f"every model learnt from flares after {before:%Y-%m-%d %H:%M}. Make one with "
                f"""`flarecat train --where "start_time < '{before:%Y-%m-%d}'"`, """
                "or name one with --model."
            )
    return max(suited, key=lambda m: (m.is_forecaster, m.needs is None, m.model_id)).model_id


def stored_id(session: store.Session, model_id: int | None) -> int:
    """The id given, if that model is stored, or else the newest model's."""
    stored = [each for (each,) in session.rows("select model_id from models order by 1")]
    if not stored:
        raise FlarecatError("the catalogue has no model yet. Make one with `flarecat train`.")
    if model_id is not None and model_id not in stored:
        raise FlarecatError(f"there is no model {model_id}. The newest is {stored[-1]}.")
    return int(model_id or stored[-1])


def _model(
    session: store.Session, model_id: int, parameters: Any, trust: Trust
) -> StagedModel | MethodModel:
    if "forecaster" in parameters:
        return StagedModel.from_numbers(parameters["forecaster"])
    described = parameters["method"]
    from flarecat_analysis.models.safe_format import from_text

    [(text, versions)] = session.rows(
        "select skops_base64, package_versions from models "
        "left join model_estimators using (model_id) where model_id = $1",
        model_id,
    )
    installed = metadata.version("scikit-learn")
    if (then := json.loads(versions).get("scikit-learn", installed)) != installed:
        log.warning(
            f"Model {model_id} was trained with scikit-learn {then}, and this is {installed}, "
            "so its probabilities may differ. To be sure, train it again."
        )
    try:
        return MethodModel(from_text(text, trust), **described)
    except FlarecatError as error:
        raise FlarecatError(f"model {model_id}: {error}.") from None
