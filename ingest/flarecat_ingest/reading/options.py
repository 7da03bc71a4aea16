"""What a user may say about a file that the file itself leaves open."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from flarecat_catalog.errors import UsageError
from flarecat_catalog.targets import find_target
from flarecat_ingest.kinds import KINDS

# The values of `source_files.layout` that name no source.
USERS_TABLE, OWN_EXPORT = "table", "export"
# Of the readers of those two. Raise it as a source's.
USERS_TABLE_VERSION = 2


@dataclass(frozen=True)
class Options:
    """The options of `import`, which `source_files.options` keeps."""

    columns: dict[str, str] = field(default_factory=dict)
    kind: str | None = None
    date_order: str | None = None
    time_zone: str | None = None
    scale: str | None = None
    target: str | None = None
    complete: bool | None = None
    """True: it lists everything of its span. False: it is selective. None: judge by its rows."""
    override: bool | None = None
    whole_span: bool | None = None
    """Set by the upgrade from 0.1.0, where an event list made every other flare negative."""

    def __post_init__(self) -> None:
        if self.scale not in (None, "true", "operational"):
            raise UsageError(f"the scale is true or operational, not {self.scale!r}")
        kinds = [kind.name for kind in KINDS if kind.users_table]
        if self.kind not in (None, *kinds):
            raise UsageError(f"the kind is one of {', '.join(kinds)}, not {self.kind!r}")
        if self.target is not None:
            object.__setattr__(self, "target", find_target(self.target).name)

    def as_json(self) -> str | None:
        given = {name: value for name, value in asdict(self).items() if value not in (None, {})}
        return json.dumps(given, sort_keys=True) if given else None

    @classmethod
    def from_json(cls, text: str | None) -> Self:
        return cls(**json.loads(text or "{}"))
