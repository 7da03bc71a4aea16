"""Write one snapshot of the catalogue as a data package."""

import json
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from flarecat.exporting.readme import readme
from flarecat_analysis.study.packaging import files_read, study_resources
from flarecat_analysis.study.results import opened
from flarecat_analysis.study.stored_rows import recorded_info
from flarecat_analysis.study.stored_study import Study
from flarecat_catalog import store
from flarecat_catalog.dictionary import CONVENTIONS, Described, describe_all
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.info import read_info
from flarecat_catalog.output import output_folder
from flarecat_catalog.package.privacy import public_text
from flarecat_catalog.package.writing import (
    DESCRIPTOR,
    MEDIA_TYPES,
    Resource,
    batches_of,
    write_resource,
)
from flarecat_catalog.paths import FilePath
from flarecat_catalog.period import utc_now
from flarecat_catalog.progress import log
from flarecat_ingest.sources import SOURCES

# The views that a package has, and the order of their rows.
_VIEWS = {
    "flares": "start_time, flare_id",
    "flare_years": "year",
    "regions": "first_flare_time, active_region",
    "proton_events": "start_time, event_id",
    "target_events": "running_from, event_id, target",
    "cmes": "first_seen_time, cme_id",
    "radio_bursts": "start_time, burst_id",
    "thermal_measurements": "start_time, flare_id, origin",
    "thermal_rows": "origin, row_number",
    "proton_flux": "time",
    "days": "day",
    "coverage": "kind, start_time, source",
    "gaps": "kind, start_time",
}
_LIGHT_CURVES = {
    "title": "tebbs",
    "credit": "Temperatures were derived from GOES X-ray light curves with TEBBS (Ryan et al. "
    "2012) and SolarSoft's CHIANTI response tables.",
}


def export_package(
    folder: FilePath,
    study: Study | int | None = None,
    *,
    format: str = "parquet",
    db: store.Database = None,
) -> Path:
    """Write a Frictionless data package into a new or empty folder, and return the folder.

    `format` is "parquet" or "csv". With `study`, the package also has all that repeats it.
    """
    if format not in MEDIA_TYPES:
        raise UsageError(f"format is {' or '.join(MEDIA_TYPES)}, not {format!r}")
    path = Path(folder).expanduser()
    with output_folder(path) as draft:
        if study is None:
            with store.reading(db) as session:
                _write(session, None, draft, format)
        else:
            with opened(study, db) as (session, found):
                _write(session, found, draft, format)
    return path


def _write(session: store.Session, study: Study | None, folder: Path, format: str) -> None:
    described = describe_all(session)
    files = files_read(session, study.study_id) if study else []
    resources = _resources(session, study, described)
    written = [*filter(None, (write_resource(folder, each, format, files) for each in resources))]
    if not written:
        raise FlarecatError("the catalogue holds nothing to export; for a study, give --study")
    descriptor = json.loads(public_text(json.dumps(_description(session, study)), files))
    descriptor["sources"] = [] if descriptor["simulated"] else _sources(session, descriptor)
    if study and descriptor["study"]["own_rows"]:
        descriptor["sources"].append({"title": "rows", "credit": None})
    descriptor["resources"] = written
    text = json.dumps(descriptor, indent=1, ensure_ascii=False)
    (folder / DESCRIPTOR).write_text(text, "utf-8")
    (folder / "README.md").write_text(readme(descriptor), "utf-8")
    # The validator checks no Parquet file's hash, so there is a list for `sha256sum -c` too.
    sums = (f"{each['hash'].removeprefix('sha256:')}  {each['path']}\n" for each in written)
    (folder / "SHA256SUMS").write_bytes("".join(sums).encode())
    if own := [each["title"] for each in descriptor["sources"] if not each["credit"]]:
        log.info("In README.md, say whose data these are: %s", ", ".join(own))


def _resources(
    session: store.Session, study: Study | None, described: Mapping[str, Described]
) -> Iterable[Resource]:
    for name, order in _VIEWS.items():
        query = f"select * from {name} order by {order}"
        yield Resource(name, described[name], batches_of(session, query))
    if study:
        yield from study_resources(session, study.study_id, described)


def _description(session: store.Session, study: Study | None) -> dict[str, Any]:
    info = read_info(session)
    simulated = info.simulated or (study is not None and bool(study.simulated))
    subject = "GOES solar flares and the proton events they caused"
    checksum = identity = info.content_sha256
    if study and not info.dates:  # The catalogue holds nothing but studies.
        subject = "A comparison of classifiers"
        checksum, identity = None, study.record["row_fingerprint"]
    description = {
        "profile": "data-package",
        "name": f"flarecat-{'simulated-' if simulated else ''}{identity:.12}",
        "title": f"SIMULATED {subject}" if simulated else subject,
        "description": f"{CONVENTIONS} An unknown value is null, or in CSV an empty cell.",
        "created": f"{utc_now():%Y-%m-%dT%H:%M:%SZ}",
        "flarecat_version": version("flarecat"),
        "schema_revision": store.REVISIONS[-1],
        "simulated": simulated,
        "content_sha256": checksum,
        "source_dates": info.dates,
    }
    if study:
        then = recorded_info(session, study.study_id)
        description["study"] = {
            "study_id": study.study_id,
            "command": study.command,
            "repeat_command": "flarecat study --again .",
            "own_rows": study.specification.get("rows") is not None,
            "row_fingerprint": study.record["row_fingerprint"],
            "content_sha256": then.content_sha256,
            "source_dates": then.dates,
            "package_versions": json.loads(study.record["package_versions"]),
            "cautions": study.cautions(),
        }
    return description


def _sources(session: store.Session, descriptor: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those of the catalogue and of the study. An import has the credit of its format, if any."""
    layouts = dict(session.rows("select distinct source, layout from source_files"))
    dates = descriptor.get("study", {}).get("source_dates", {}) | descriptor["source_dates"]
    sources = []
    for name, date in sorted(dates.items()):
        publisher = SOURCES.get(layouts.get(name, name))
        sources.append({"title": name, "date": date, "credit": publisher and publisher.credit})
    if session.value("select count(*) from flare_tebbs"):
        sources.append(_LIGHT_CURVES)
    return sources
