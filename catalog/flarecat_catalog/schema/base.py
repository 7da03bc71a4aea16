"""What every model shares. A class's docstring describes its table."""

from datetime import datetime
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, MappedColumn, mapped_column


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {
        int: sa.BigInteger,
        float: sa.Double,
        str: sa.String,
        datetime: sa.DateTime,
    }


def column(
    description: str, *, key: bool = False, refers_to: str | None = None
) -> MappedColumn[Any]:
    """A described column.

    `refers_to` ("table.column") is audited by `status` in place of a foreign key, which in DuckDB
    would stop later migrations from changing the table it points at.
    """
    return mapped_column(
        primary_key=key, autoincrement=False, doc=description, info={"refers_to": refers_to}
    )


def unindexed_key(*names: str) -> dict[str, Any]:
    """`__mapper_args__` for a large or often rewritten table, whose key `status` audits.

    DuckDB never gives back the space of rows deleted from an indexed table.
    """
    return {"primary_key": list(names)}
