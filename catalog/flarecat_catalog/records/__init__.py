"""What a source can say of one thing. A record's fields are defined here and nowhere else.

Readers make these tuples, and the tables and the data dictionary follow from them. A field added
later goes after `note` and may be None, so that the records already stored keep their fingerprint.
"""

from types import NoneType
from typing import Any, NamedTuple, get_args, get_type_hints

# Any of the record tuples.
Record = Any


class Field(NamedTuple):
    name: str
    type: type
    nullable: bool
    description: str


def fields_of(record: type) -> list[Field]:
    """The fields of a NamedTuple whose annotations are Annotated[type, description]."""
    fields = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        annotation, description = get_args(hint)
        types = set(get_args(annotation) or [annotation])
        [python_type] = types - {NoneType}
        fields.append(Field(name, python_type, NoneType in types, description))
    return fields
