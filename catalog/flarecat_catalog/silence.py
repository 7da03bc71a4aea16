"""Whether the live proton flux has stopped, which both `status` and the scheduled job tell."""

from datetime import datetime, timedelta

from flarecat_catalog.session import Session

LIVE_FLUX = "swpc-protons"
_MAY_LAG = timedelta(hours=1)


def flux_silent_since(session: Session) -> datetime | None:
    """When the sound samples ended, if the last pull found none of the last hour.

    None for a catalogue that has never read the feed.
    """
    [(first_read, samples_end, last_pull)] = session.rows(
        f"""
        select
            (select min(started_at) from source_outcomes join ingest_runs using (run_id)
                where source = '{LIVE_FLUX}' and files_stored > 0),
            (select max(end_time) from flux_runs where energy_mev = 10),
            (select started_at from ingest_runs where command = 'ingest'
                order by run_id desc limit 1)"""
    )
    if not (first_read and last_pull):
        return None
    since = samples_end or first_read
    return since if last_pull - since > _MAY_LAG else None
