"""Write a study's report."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2

from flarecat_analysis.report import tables
from flarecat_analysis.report.charts.style import NothingToDraw
from flarecat_analysis.report.drawing import Drawing, draw
from flarecat_analysis.report.evidence import Evidence
from flarecat_analysis.report.figures import OF_CATALOGUE, OF_STUDY
from flarecat_analysis.report.findings import decimals, feature_findings, findings
from flarecat_analysis.report.overview import Overview
from flarecat_analysis.report.rendering import Renderer
from flarecat_analysis.study.stored_study import Study
from flarecat_analysis.study.tables import HEADLINE_METRICS, numbers
from flarecat_catalog.errors import UsageError
from flarecat_catalog.export import refuse_catalogue
from flarecat_catalog.paths import FilePath
from flarecat_catalog.store import Database, reading

FIGURE_FORMATS = ("png", "pdf")


def report(
    study: Study | int | None = None,
    output: FilePath | None = None,
    *,
    db: Database = None,
    figures: FilePath | None = None,
    figure_format: str | None = None,
) -> Path:
    """Write a stored study, by default the latest, as one HTML file, and return its path.

    With `figures`, a folder, each figure is also saved there as "png" (the default) or "pdf".
    """
    if figure_format is not None and (figures is None or figure_format not in FIGURE_FORMATS):
        raise UsageError("--figure-format is png or pdf, and goes with --figures DIR")
    with reading(db) as session, Renderer() as renderer:
        evidence = Evidence(session, study)
        stem = f"study-{evidence.study.study_id}"
        path = report_path(output or f"{stem}-report.html")
        overview = Overview(session) if evidence.span["flares"] else None
        renderer.add(_drawings(evidence, overview))
        files = {path: _page(evidence, overview, renderer).encode()}
    if figures is not None:
        folder, format = Path(figures).expanduser(), figure_format or FIGURE_FORMATS[0]
        for name, drawing in renderer.drawings.items():
            image = folder / f"{stem}-{name.replace('_', '-')}.{format}"
            refuse_catalogue(image)
            files[image] = drawing.as_bytes(format)
    for file, content in reversed(files.items()):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return path


def report_path(output: FilePath) -> Path:
    """`output`, if a report may be written there."""
    path = Path(output).expanduser()
    refuse_catalogue(path)
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(
            f"{path}: the report is a web page, so give it a file name ending in .html"
        )
    return path


def _drawings(evidence: Evidence, overview: Overview | None) -> Iterator[tuple[str, Drawing]]:
    for subject, charts in (evidence, OF_STUDY), (overview, OF_CATALOGUE):
        for chart, title in charts.items():
            with suppress(NothingToDraw):
                if subject:
                    yield chart.__name__, draw(chart, subject, title)


def _page(evidence: Evidence, overview: Overview | None, renderer: Renderer) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("flarecat_analysis.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"decimals": decimals, "thousands": "{:,}".format}
    leaders = dict.fromkeys(filter(None, map(evidence.leader, HEADLINE_METRICS)))
    context: dict[str, Any] = {
        "evidence": evidence,
        "study": evidence.study,
        "record": evidence.record,
        "spec": evidence.study.specification,
        "drawings": renderer.drawings,
        "data_url": renderer.data_url,
        "findings": findings(evidence),
        "feature_findings": feature_findings(evidence),
        "differences": numbers(evidence.study, "differences"),
        "population": tables.population(evidence),
        "features": tables.features(evidence),
        "contingencies": {method: tables.contingency(evidence, method) for method in leaders},
        "mistakes": {method: tables.mistakes(evidence, method) for method in evidence.leaders},
        "overview": overview,
        "sources": tables.sources(overview) if overview else [],
    }
    # Compiled now, while the figures are being rendered, and not when the page first needs them.
    templates = {name: environment.get_template(name) for name in environment.list_templates()}
    return templates["report.html"].render(context)
