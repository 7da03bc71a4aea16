"""The kinds of record. Each has a folder with its users' table and its rules of merging.

Storing, history, `status`, audits, `import` and `remove` follow from its entry here. Code is named
as "module:attribute", so that a run with nothing new does not import it.
"""

from dataclasses import dataclass

from flarecat_catalog.records.burst import Burst
from flarecat_catalog.records.cme import Cme
from flarecat_catalog.records.daily_forecast import DailyForecast
from flarecat_catalog.records.event import Event
from flarecat_catalog.records.flare import Flare
from flarecat_catalog.records.thermal_row import ThermalRow


@dataclass(frozen=True)
class Kind:
    name: str
    plural: str
    record: type
    """The NamedTuple that readers make."""
    table: str
    """Where its records are kept."""
    members: str | None = None
    """The table with a row for each current record, which says what the record was merged into."""
    users_table: str | None = None
    """The `UsersTable` that reads people's own lists of it."""
    reaches_far: bool = False
    """A change to one of a publisher's records can alter flares that are years away."""
    makes_one: str = "true"
    """SQL for the records that are always merged. The others can only join what those make."""
    if_complete: str = ""
    if_selective: str = ""
    """What follows from each verdict on an imported list, in the words of `import`."""

    @property
    def has_times(self) -> bool:
        return hasattr(self.record, "start_time")

    @property
    def adopted(self) -> str:
        """The table of what its records are merged into."""
        return f"adopted_{self.name}s"

    def counted(self, count: int) -> str:
        """As in "1 flare" and "2,000 flares"."""
        return f"{count:,} {self.plural.removesuffix('s') if count == 1 else self.plural}"


def _eruption(name: str, thing: str, record: type) -> Kind:
    return Kind(
        name,
        f"{thing}s",
        record,
        f"{name}_records",
        members=f"{name}_members",
        users_table=f"flarecat_ingest.kinds.{name}s.users_table:TABLE",
        if_complete=f"there a flare without a {thing} had none, unless a better list has one",
        if_selective=f"other flares' {thing}s stay unknown, and studies and models leave out those "
        f"that only it has; --complete says that it has every {thing} of its span",
    )


# The members of a kind are identified in the column NAME_id.
KINDS = (
    Kind(
        "flare",
        "flares",
        Flare,
        "flare_records",
        members="flare_members",
        users_table="flarecat_ingest.kinds.flares.users_table:TABLE",
        makes_one="reported_class is not null or reported_flux_wm2 is not null",
        if_complete="it takes flares as they come",
        if_selective="studies and models leave out the flares that only it has; --complete says "
        "that it takes flares whatever their protons",
    ),
    Kind(
        "event",
        "proton events",
        Event,
        "event_records",
        members="event_links",
        users_table="flarecat_ingest.kinds.events.users_table:TABLE",
        reaches_far=True,
        if_complete="there the other flares are negative, but for those of the three days before "
        "its --until, or before an event to which your table gives no flare",
        if_selective="it makes no flare negative; --complete would",
    ),
    _eruption("cme", "CME", Cme),
    _eruption("burst", "radio burst", Burst),
    Kind("thermal_row", "untimed thermal rows", ThermalRow, "thermal_records"),
    Kind("daily_forecast", "daily forecasts", DailyForecast, "daily_forecast_records"),
)
MERGED_KINDS = [kind for kind in KINDS if kind.members]
KIND_OF = {kind.record: kind for kind in KINDS}
