"""`sql`."""

from typing import Annotated

from typer import Argument, BadParameter

from flarecat.options import Db, Format, Output
from flarecat.printing import print_table


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="One query that only reads.")],
    format: Format = None,
    output: Output = None,
    db: Db = None,
) -> None:
    """Run read-only SQL.

    Example: flarecat sql "select * from spe_flares" --output spe_flares.csv
    """
    from flarecat_catalog.query import export_sql, result_of

    if output and format == "table":
        raise BadParameter("a table is for the terminal; --output takes csv, json or parquet")
    if output or format not in (None, "table"):
        export_sql(query, output, format=format, db=db)
    else:
        with result_of(query, db=db) as result:
            print_table(result.columns, result.fetchall())
