"""When forecasts were being issued, and what people were told."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from flarecat_catalog.schema.base import Base, column, unindexed_key
from flarecat_catalog.schema.flares import FLARE_ID
from flarecat_catalog.schema.forecasts import MODEL_ID


class IssuingSpan(Base):
    """One stretch in which one model forecast each new flare, with no pause of two days."""

    __tablename__ = "issuing_spans"
    __mapper_args__ = unindexed_key("model_id", "target", "start_time")

    model_id: Mapped[int] = column("The model.", refers_to=MODEL_ID)
    target: Mapped[str] = column("The kind of event that it forecast.")
    start_time: Mapped[datetime] = column("Its first run.")
    end_time: Mapped[datetime] = column("Its last run, or the first of the model that took over.")


class Notice(Base):
    """One warning, detected onset or silence of the proton flux that was told."""

    __tablename__ = "notices"
    __mapper_args__ = unindexed_key("notice_id")

    notice_id: Mapped[int] = column("The notice. Later ones have higher ids.")
    kind: Mapped[str] = column("`warning`, `sensitive warning`, `onset` or `silence`.")
    target: Mapped[str] = column("The kind of event that it is about.")
    flare_id: Mapped[int | None] = column("A warning's flare.", refers_to=FLARE_ID)
    stage: Mapped[str | None] = column("A warning's stage.")
    onset_time: Mapped[datetime | None] = column("An onset's time, as it was then known.")
    told_at: Mapped[datetime] = column("When it was printed.")
    expires_at: Mapped[datetime] = column("After this it is no longer sent.")
    title: Mapped[str] = column("Its subject line.")
    body: Mapped[str] = column("Its text.")


class Delivery(Base):
    """One attempt to send one notice to one address."""

    __tablename__ = "deliveries"
    __mapper_args__ = unindexed_key("notice_id", "address", "started_at")

    notice_id: Mapped[int] = column("The notice.", refers_to="notices.notice_id")
    address: Mapped[str] = column("The service, and a short digest that stands for the URL.")
    started_at: Mapped[datetime] = column("When a run took it on.")
    delivered: Mapped[bool | None] = column("Whether it was accepted; NULL while it is being sent.")
    failure: Mapped[str | None] = column("Why it was not.")
