"""A package's README, from its descriptor."""

import re
from collections.abc import Mapping
from typing import Any

_SIMULATED = (
    "**Simulated data.** A program made these flares and events up. Nothing here is an "
    "observation, and the sources' names stand only for their file formats."
)


def readme(package: Mapping[str, Any]) -> str:
    files = [
        f"| `{each['path']}` | {each['rows']:,} | {each['description']} |"
        for each in package["resources"]
    ]
    parts = [
        f"# {package['title']}",
        _SIMULATED if package["simulated"] else "",
        "## Data statement",
        f"> {_statement(package)}",
        *_credits(package["sources"]),
        *(_study(package) if "study" in package else []),
        "## Files",
        "`datapackage.json` gives each column's meaning and unit, and `sha256sum -c SHA256SUMS` "
        "checks the files. "
        f"{package['description']} Paths and addresses are cut to their last part.",
        "\n".join(["| file | rows | a row is |", "|---|---|---|", *files]),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _statement(package: Mapping[str, Any]) -> str:
    parts = ["The data are available at [DOI]."]
    program = f"flarecat {package['flarecat_version']}"
    if checksum := package["content_sha256"]:
        made = "simulated" if package["simulated"] else "compiled"
        sources = "" if package["simulated"] else _from_sources(package["source_dates"])
        parts.append(f"They were {made} with {program}{sources}.")
        parts.append(f"The catalogue's content has the checksum {checksum}.")
    else:
        parts.append(f"They were exported with {program}.")
    if study := package.get("study"):
        parts.append(f"The study's rows have the checksum {study['row_fingerprint']}.")
    return " ".join(parts)


def _from_sources(dates: Mapping[str, str]) -> str:
    listed = ", ".join(f"{_code(name)} (read {day})" for name, day in dates.items())
    return f" from {listed}" if listed else ""


def _credits(sources: list[dict[str, Any]]) -> list[str]:
    names: dict[str, list[str]] = {}
    for each in sources:
        credit = each["credit"] or "Given by the author. [Say whose data these are.]"
        names.setdefault(credit, []).append(_code(each["title"]))
    lines = [f"- {', '.join(titles)}: {credit}" for credit, titles in names.items()]
    terms = "This package sets no licence. The publishers' own terms apply to their data."
    return ["## Credits", "\n".join(lines), terms] if lines else []


def _study(package: Mapping[str, Any]) -> list[str]:
    study = package["study"]
    versions = ", ".join(f"{name} {number}" for name, number in study["package_versions"].items())
    if study["own_rows"]:
        catalogue = "`rows` is a table that the author gave it."
    elif study["content_sha256"] and study["content_sha256"] == package["content_sha256"]:
        catalogue = "It read the catalogue that is in this package."
    elif study["content_sha256"]:
        catalogue = (
            f"It read another state of the catalogue, with the checksum {study['content_sha256']}"
            f"{_from_sources(study['source_dates'])}. `rows` is as the study had it."
        )
    else:
        catalogue = "It recorded no catalogue's checksum. `rows` is as the study had it."
    return [
        f"## Study {study['study_id']}",
        f"`rows`, `splits` and `predictions` give the scores in `leaderboard`. {catalogue} "
        f"It ran with {versions}, as:",
        _block(study["command"]),
        "To repeat it, run this in the package's folder. It needs no catalogue and no network, "
        "and says whether the scores are the same. It stores the repeat in `flarecat.duckdb`, "
        "which has that folder's path and is not for publishing.",
        _block(study["repeat_command"]),
        *(["Its cautions:", _block("\n".join(study["cautions"]))] if study["cautions"] else []),
    ]


def _block(text: str) -> str:
    """Indented, since a user's text could close a fence."""
    return "\n".join(f"    {line}" for line in text.splitlines())


def _code(name: str) -> str:
    return "`" + re.sub(r"[`\s]", " ", name) + "`"
