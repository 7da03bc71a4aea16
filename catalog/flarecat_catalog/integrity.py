"""Audits of what the schema declares and the database does not enforce."""

from collections.abc import Iterator, Mapping
from itertools import chain

from flarecat_catalog.schema import Base
from flarecat_catalog.session import Session
from flarecat_catalog.views import VIEWS

_RULES = {
    "flares end before they peak or peak before they start": (
        "adopted_flares where peak_time < start_time or end_time < coalesce(peak_time, start_time)"
    ),
    "current flare records belong to a withdrawn flare": (
        "flare_records join flare_members m using (record_id) where superseded_by is null "
        "and not exists (select 1 from adopted_flares f where f.flare_id = m.flare_id)"
    ),
    "parents of proton events are not labelled as such": (
        "proton_events join adopted_flares using (flare_id) where caused_spe is not true"
    ),
}


def missing(session: Session) -> list[str]:
    """The tables, views and columns that the catalogue lacks. If any, other queries may fail."""
    present = session.columns()
    wanted = {name: list(table.columns.keys()) for name, table in Base.metadata.tables.items()}
    relations = sorted({*wanted, *(view.name for view in VIEWS)} - present.keys())

    def lacking(name: str, columns: list[str]) -> list[str]:
        return [f"{name}.{each}" for each in columns if each not in present[name]]

    tables = sorted(wanted.keys() & present.keys())
    columns = [each for name in tables for each in lacking(name, wanted[name])]
    for view in VIEWS:
        if not (relations or columns):  # Else the view's SQL, which names its columns, may not run.
            as_defined = session.relation(f"select * from ({view.sql}) v limit 0")
            columns = lacking(view.name, as_defined.columns)
    lost = {"tables or views": relations, "columns": columns}
    return [
        f"these {what} are missing: {', '.join(names)}" for what, names in lost.items() if names
    ]


def problems(session: Session, further_rules: Mapping[str, str]) -> list[str]:
    """Every violation in a catalogue with nothing `missing`. A rule is SQL for its violations."""
    audits = chain(further_rules.items(), _audits())
    counts = ((session.value(f"select count(*) from {rows}"), rule) for rule, rows in audits)
    with session.preferring_sorts():
        return [f"{count:,} {rule}" for count, rule in counts if count]


def _audits() -> Iterator[tuple[str, str]]:
    yield from _RULES.items()
    for mapper in sorted(Base.registry.mappers, key=str):
        table = Base.metadata.tables[mapper.class_.__tablename__]
        if table.info.get("too_long_to_audit"):
            continue
        if not table.primary_key:
            key = ", ".join(column.name for column in mapper.primary_key)
            yield (
                f"keys ({key}) of {table.name} occur more than once",
                f"(select 1 from {table.name} group by {key} having count(*) > 1) repeated",
            )
        for column in table.columns:
            if target := column.info.get("refers_to"):
                parent, parent_key = target.split(".")
                yield (
                    f"values of {table.name}.{column.name} are not in {target}",
                    f"{table.name} child where child.{column.name} is not null and not exists "
                    f"(select 1 from {parent} p where p.{parent_key} = child.{column.name})",
                )
