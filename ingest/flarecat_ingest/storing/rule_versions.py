"""Which version of the merge rules made a catalogue's flares and labels."""

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.session import Session
from flarecat_ingest import merge


def applied_rules(session: Session) -> int | None:
    """Those of the latest run, which may have been an older package's."""
    return session.value("select merge_version from ingest_runs order by run_id desc limit 1")


def has_current_rules(session: Session) -> bool:
    return applied_rules(session) == merge.VERSION


def has_older_rules(session: Session) -> bool:
    return (applied_rules(session) or merge.VERSION) < merge.VERSION


def refuse_newer_rules(session: Session) -> None:
    if (applied := applied_rules(session) or 0) > merge.VERSION:
        raise FlarecatError(
            f"a newer flarecat merged this catalogue, by rules of version {applied}, and this one "
            f"would undo that with version {merge.VERSION}. Upgrade the package."
        )
