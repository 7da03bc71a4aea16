"""`sql`."""

from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from flarecat.options import Db, Output
from flarecat.printing import print_plan, print_table


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="One query that only reads.")],
    format: Annotated[
        Literal["table", "csv", "json", "parquet", "ecsv", "votable", "fits"] | None,
        Option(help="Default: by the suffix of --output, else table."),
    ] = None,
    output: Output = None,
    db: Db = None,
) -> None:
    """Run read-only SQL. ECSV, VOTable and FITS files carry the columns' units.

    Example: flarecat sql "select * from spe_flares" --output spe_flares.csv
    """
    from flarecat_catalog.query import export_sql, query_session

    if output and format == "table":
        raise BadParameter("a table is for the terminal; give --output another --format")
    if output or format not in (None, "table"):
        export_sql(query, output, format=format, db=db)
        return
    with query_session(db) as session:
        result = session.relation(query)
        if result.columns[-1] == "explain_value":
            print_plan(row[-1] for row in result.fetchall())
        else:
            print_table(result.columns, result.fetchall())
