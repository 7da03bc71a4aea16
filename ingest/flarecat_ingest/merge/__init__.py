"""From the current records to flares, proton events, labels and all that attaches to flares.

Everything is derived anew from the records, in a fixed order, so that apart from ids the result
cannot depend on what was ingested when.
"""

from datetime import datetime
from pkgutil import resolve_name

from flarecat_catalog.session import Session
from flarecat_ingest.kinds import KINDS

# Raise it when the same records give another catalogue: the next ingest then merges all anew.
VERSION = 2
EVERYTHING = datetime(1900, 1, 1)


def rebuild(session: Session, changed_from: datetime = EVERYTHING) -> None:
    """Derive anew all that a change to the records from that time on can alter."""
    from flarecat_ingest.merge.context import Merge

    merge = Merge.of(session, changed_from)
    for kind in KINDS:
        if kind.merge:
            resolve_name(kind.merge)(merge)
    merge.finish()
