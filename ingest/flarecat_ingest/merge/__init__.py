"""From the current records to flares, proton events and labels.

Everything is derived anew from the records, in a fixed order, so that apart from ids the result
cannot depend on what was ingested when.
"""

from flarecat_catalog.session import Session
from flarecat_ingest.merge import events, flares, identity, labels
from flarecat_ingest.merge.precedence import current_records, source_ranks


def rebuild(session: Session) -> None:
    ranks = source_ranks(session)
    reports = current_records(session, "flare_records", flares.COLUMNS, ranks)
    reports = flares.group(reports)
    adopted = flares.adopt(reports)
    adopted["flare_id"] = identity.assign_ids(session, reports, adopted)
    reports["flare_id"] = adopted["flare_id"].to_numpy()[reports["flare"]]

    listed = current_records(session, "event_records", events.COLUMNS, ranks)
    links = events.group(events.link(listed, adopted))
    verdicts = labels.verdicts(adopted, reports, links)
    adopted["caused_spe"] = labels.adopt(adopted, reports, links, verdicts)

    session.replace("adopted_flares", adopted)
    session.replace("event_links", links[["record_id", "event_id", "flare_id", "no_flare_reason"]])
    session.replace("flare_labels", verdicts)
