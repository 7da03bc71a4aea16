"""CMEs and radio bursts, and what they say of each flare."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from flarecat_catalog.schema.base import Base, column, unindexed_key
from flarecat_catalog.schema.flares import FLARE_ID

_KNOWN_AT = "When `{}` could have been known; NULL if only a selective list gives it."


class AdoptedEruption(Base):
    """One flare's CME and bursts. A flare of which nothing is known has no row."""

    __tablename__ = "adopted_eruptions"
    __mapper_args__ = unindexed_key("flare_id")

    flare_id: Mapped[int] = column("The flare.", refers_to=FLARE_ID)
    has_cme: Mapped[bool | None] = column("Whether it had a CME; NULL where nothing was watching.")
    cme_id: Mapped[int | None] = column("Its CME; of several, that of largest speed times width.")
    cme_first_seen_time: Mapped[datetime | None] = column("That CME's first sighting.")
    cme_speed_kms: Mapped[float | None] = column("Its speed in the plane of the sky.")
    cme_width_deg: Mapped[float | None] = column("Its width in the plane of the sky; halos 360.")
    cme_direction_deg: Mapped[float | None] = column("Position angle of its fastest part.")
    cme_known_at: Mapped[datetime | None] = column(_KNOWN_AT.format("has_cme"))
    type_ii: Mapped[bool | None] = column(
        "Whether it had a type II radio burst; NULL where nothing was watching."
    )
    type_ii_time: Mapped[datetime | None] = column("Start of its first type II burst.")
    type_ii_known_at: Mapped[datetime | None] = column(_KNOWN_AT.format("type_ii"))
    type_iv: Mapped[bool | None] = column(
        "Whether it had a type IV radio burst; NULL where nothing was watching."
    )
    type_iv_time: Mapped[datetime | None] = column("Start of its first type IV burst.")
    type_iv_known_at: Mapped[datetime | None] = column(_KNOWN_AT.format("type_iv"))
