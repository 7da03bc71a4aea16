"""Carry users' views and grants through a migration on PostgreSQL.

PostgreSQL cannot drop a view that another reads, and a dropped view takes its grants with it.
DuckDB needs none of this: it has no grants, and finds a view's tables anew for each query.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.session import quote_text

Run = Callable[[str], Any]  # Runs SQL, and gives SQLAlchemy's result.

_IN_OUR_SCHEMA = "relnamespace = cast(quote_ident(current_schema()) as regnamespace)"
_KIND = "case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end"
_GRANTEE = "case grantee when 0 then 'public' else cast(cast(grantee as regrole) as text) end"

# The views that read ours, directly or not, each after those it reads.
_DEPENDENTS = f"""
    with recursive dependent(oid, depth) as (
        select oid, 0 from pg_class where {_IN_OUR_SCHEMA} and relname in ({{ours}})
        union
        select ev_class, depth + 1 from dependent
        join pg_depend on refobjid = dependent.oid and classid = cast('pg_rewrite' as regclass)
        join pg_rewrite rule on rule.oid = objid and ev_class <> dependent.oid
        where rulename = '_RETURN'
    )
    select cast(cast(oid as regclass) as text), {_KIND},
        coalesce('with (' || array_to_string(reloptions, ', ') || ')', ''),
        rtrim(pg_get_viewdef(oid), ';'), relispopulated
    from (select oid, max(depth) as depth from dependent group by oid) deepest
    join pg_class using (oid)
    where not ({_IN_OUR_SCHEMA} and relname in ({{ours}}))
    order by depth
"""
# For each relation, the statements that give a new one of its name all that hangs on it.
_TRAPPINGS = f"""
    with relation as (
        select *, cast(cast(oid as regclass) as text) as name
        from pg_class where oid = to_regclass({{name}})
    ),
    part as (
        select attname, attacl, attnum, attrelid from pg_attribute join relation on attrelid = oid
        union all select null, relacl, 0, oid from relation
    )
    select format('alter table %s owner to %s', name, cast(relowner as regrole)), null from relation
    union all
    select format('grant %s %s on %s to %s %s', privilege_type, '(' || quote_ident(attname) || ')',
        name, {_GRANTEE}, case when is_grantable then 'with grant option' end), attname
    from relation, part, aclexplode(attacl) where grantee <> relowner
    union all
    select format('comment on %s is %L',
        coalesce('column ' || name || '.' || quote_ident(attname), {_KIND} || ' ' || name),
        description), attname
    from relation, part join pg_description on objoid = attrelid and objsubid = attnum
    where relkind <> 'r'
    union all
    select pg_get_indexdef(indexrelid), null from relation join pg_index on indrelid = oid
    where relkind = 'm'
    union all
    select pg_get_triggerdef(t.oid), null from relation join pg_trigger t on tgrelid = relation.oid
    where relkind = 'v'
    union all
    select pg_get_ruledef(r.oid), null from relation join pg_rewrite r on ev_class = relation.oid
    where relkind = 'v' and rulename <> '_RETURN'
"""
# The privileges that a role has on every one of some relations.
_SHARED_GRANTS = f"""
    select privilege_type, {_GRANTEE} from pg_class, aclexplode(relacl)
    where {_IN_OUR_SCHEMA} and relname in ({{names}})
    group by privilege_type, grantee
    having count(distinct oid) = (
        select count(*) from pg_class where {_IN_OUR_SCHEMA} and relname in ({{names}})
    )
"""


@contextmanager
def users_objects_kept(run: Run, our_views: list[str]) -> Iterator[None]:
    """Drop the users' views that read ours, and put them and all grants back after the block."""
    from flarecat_catalog.schema import Base

    before = _relations(run)
    our_tables = [name for name in Base.metadata.tables if before.get(name, "") == "table"]
    ours = [name for name in (*our_views, *our_tables) if name in before]
    dependents = run(_DEPENDENTS.format(ours=_listed(ours))).all()
    trappings = {
        name: run(_TRAPPINGS.format(name=quote_text(name))).all()
        for name in (*ours, *(view[0] for view in dependents))
    }
    # Whoever could read or write all of our views or tables needs the new ones too.
    shared_grants = {
        kind: run(_SHARED_GRANTS.format(names=_listed(names))).all()
        for kind, names in (("view", our_views), ("table", our_tables))
    }
    owner = run(
        "select cast(relowner as regrole) from pg_class where oid = to_regclass('alembic_version')"
    ).scalar()
    for name, kind, *_ in reversed(dependents):
        run(f"drop {kind} {name}")

    yield

    for name, kind in _relations(run).items():
        if name not in before:
            run(f"alter table {name} owner to {owner}")
            for privilege, grantee in shared_grants[kind]:
                run(f"grant {privilege} on {name} to {grantee}")
    for name, kind, options, query, is_filled in dependents:
        try:
            run(f"create {kind} {name} {options} as {query} {'' if is_filled else 'with no data'}")
        except sa.exc.DBAPIError as error:
            raise FlarecatError(
                f"the schema was not migrated, because your {kind} {name} would not work after it: "
                f"{str(error.orig).splitlines()[0]}. Change or drop it, and try again"
            ) from None
    for name, statements in trappings.items():
        columns = (
            f"select attname from pg_attribute where attrelid = to_regclass({quote_text(name)})"
        )
        present = set(run(columns).scalars())
        for statement, column in statements:
            if present and (column is None or column in present):
                run(statement)


def _relations(run: Run) -> dict[str, str]:
    """The kind of each table and view in the catalogue's schema."""
    query = (
        f"select relname, {_KIND} from pg_class where {_IN_OUR_SCHEMA} and relkind in ('r', 'v')"
    )
    return dict(run(query).all())


def _listed(names: list[str]) -> str:
    return ", ".join(map(quote_text, names)) or "null"
