"""What every model shares. A class's docstring describes its table."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, ClassVar, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, MappedColumn, mapped_column

from flarecat_catalog.records import Field, fields_of

Model = TypeVar("Model")


class Base(DeclarativeBase):
    type_annotation_map: ClassVar = {
        bool: sa.Boolean,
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


def with_columns(fields: Iterable[Field]) -> Callable[[Model], Model]:
    """A decorator that gives a model one column for each field."""

    def add_columns(model: Model) -> Model:
        for name, python_type, nullable, description in fields:
            sql_type = Base.type_annotation_map[python_type]
            setattr(model, name, mapped_column(sql_type, nullable=nullable, doc=description))
        return model

    return add_columns


def with_fields_of(record: type, *names: str) -> Callable[[Model], Model]:
    """A decorator that gives a model a record's fields, or just those named."""
    return with_columns(field for field in fields_of(record) if field.name in names or not names)
