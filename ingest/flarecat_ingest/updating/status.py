"""`status`: what the catalogue covers, how fresh it is, and whether it is sound."""

from dataclasses import dataclass

import pandas as pd

from flarecat_catalog import integrity, store
from flarecat_catalog.info import is_simulated
from flarecat_catalog.location import locate
from flarecat_catalog.period import utc_now
from flarecat_catalog.session import quote_text
from flarecat_catalog.silence import LIVE_FLUX, flux_silent_since
from flarecat_ingest.kinds import KINDS
from flarecat_ingest.lists.options import FLUX
from flarecat_ingest.sources import FLUX_SOURCES, SOURCES
from flarecat_ingest.storing.rule_versions import has_older_rules
from flarecat_ingest.updating.rereading import READ_AGAIN, outdated_counts

_GAPS = """
    select start_time as after, end_time as before, days from gaps where kind = 'flare' order by 1
"""
_UNMERGED = {
    f"current records of {kind.plural} were not merged": (
        f"{kind.table} r where superseded_by is null and ({kind.makes_one}) "
        f"and not exists (select 1 from {kind.members} m where m.record_id = r.record_id)"
    )
    for kind in KINDS
    if kind.members
}
_CURRENT_RECORDS = " union all ".join(
    f"select file_id, {'start_time' if kind.has_times else 'null'} as start_time "
    f"from {kind.table} where superseded_by is null"
    for kind in KINDS
)
_SOURCES = f"""
    select source, records, rejected_rows, first_record, last_record, last_success, outcome,
        message, notice
    from (
        select source, max(run_id) filter (where notice is distinct from $1) as run_id,
            coalesce(
                max(finished_at) filter (
                    where outcome = 'stored' or (outcome = 'unchanged' and notice is null)
                ),
                min(finished_at) filter (where outcome <> 'failed')
            ) as last_success
        from source_outcomes join ingest_runs using (run_id)
        where source in (select source from source_files) or source not like 'import:%'
        group by source
    ) latest
    join source_outcomes using (source, run_id)
    left join (
        select source, count(*) as records,
            min(start_time) as first_record, max(start_time) as last_record
        from ({_CURRENT_RECORDS}) current_records join source_files using (file_id)
        group by source
        union all
        select source, cast(sum(records) as bigint), min(first_time), max(last_time)
        from source_files
        where is_current and layout in ({", ".join(map(quote_text, (FLUX, *FLUX_SOURCES)))})
        group by source
    ) stored using (source)
    left join (
        select source, count(*) as rejected_rows
        from rejected_rows join source_files using (file_id)
        where is_current
        group by source
    ) rejected using (source)
    order by source
"""


@dataclass
class Status:
    """`problems` is empty if no source is failing or stale and every audit passes."""

    summary: str
    sources: pd.DataFrame
    gaps: pd.DataFrame
    problems: list[str]
    notices: list[str]


def status(*, db: store.Database = None) -> Status:
    """Coverage and freshness by source, gaps in the flare lists, and integrity audits."""
    with store.reading(db) as session:
        if missing := integrity.missing(session):
            return Status(f"{locate(db)} is damaged", pd.DataFrame(), pd.DataFrame(), missing, [])
        problems = integrity.problems(session, _UNMERGED)
        notices = _outdated(session)
        if since := flux_silent_since(session):
            notices.append(
                f"{LIVE_FLUX} has had no sound sample since {since:%Y-%m-%d %H:%M}, "
                "so an onset would go untold"
            )
        simulated = is_simulated(session)
        [(flares, labelled, positive)] = session.rows(
            "select count(*), count(caused_spe), count(*) filter (where caused_spe) "
            "from adopted_flares"
        )
        counts = {"records": 0, "rejected_rows": 0}
        sources = session.frame(_SOURCES, READ_AGAIN).fillna(counts)
        sources = sources.astype(dict.fromkeys(counts, int))
        gaps = session.frame(_GAPS).round({"days": 1})
    if (revision := store.stored_revision(db)) != store.REVISIONS[-1]:
        notices.append("an older flarecat wrote it; the next command that writes will upgrade it")
    for row in sources.itertuples():
        allowed = SOURCES[row.source].stale_after if row.source in SOURCES else None
        if row.outcome == "failed":
            problems.append(f"{row.source} failed in its last run: {row.message}")
        if isinstance(row.notice, str):
            notices.append(f"{row.source}: {row.notice}")
        if allowed and not simulated and utc_now() - row.last_success > allowed:
            problems.append(
                f"{row.source} is stale: last checked {row.last_success:%Y-%m-%d %H:%M}"
            )
    summary = (
        f"{locate(db)}{' (simulated)' if simulated else ''}, schema revision {revision}: "
        f"{flares:,} flares, {labelled:,} labelled, {positive:,} with a proton event"
    )
    sources = sources.drop(columns=["message", "notice"])
    return Status(summary, sources, gaps, problems, notices)


def _outdated(session: store.Session) -> list[str]:
    """What an older version made, and how to have it redone."""
    notices = []
    if has_older_rules(session):
        notices.append(
            "older rules merged and labelled these flares, and some gaps may not show; "
            "`flarecat ingest` redoes that"
        )
    for source, count in outdated_counts(session).items():
        remedy = f"`flarecat ingest {source}`" if source in SOURCES else "importing them again"
        notices.append(
            f"{source}: an older reader read {count:,} of its files; {remedy} redoes that"
        )
    return notices
