"""Send each notice once to each address.

A run claims its deliveries in its own write, so that an overlapping job leaves them alone. It then
sends them with no lock held, and records how that went.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from flarecat.job.addresses import Address
from flarecat.job.notices import SENSITIVE
from flarecat_catalog import store

# A run that has not reported back by then is taken to have been killed.
CLAIM_LASTS = timedelta(minutes=15)


class Delivery(NamedTuple):
    address: Address
    started_at: datetime
    notice_id: int
    title: str
    body: str


def due_deliveries(
    session: store.Session, addresses: list[Address], now: datetime, sensitive: bool
) -> list[Delivery]:
    """The unexpired notices that an address has not had, and that no other run is sending."""
    if not (addresses and session.rows("select 1 from notices where expires_at > $1", now)):
        return []
    query = f"""
        select notice_id, title, body from notices
        where expires_at > $1 and (kind <> '{SENSITIVE}' or $4) and notice_id not in (
            select notice_id from deliveries
            where address = $2 and (delivered or delivered is null and started_at > $3)
        )
        order by notice_id"""
    return [
        Delivery(address, now, *notice)
        for address in addresses
        for notice in session.rows(query, now, address.key, now - CLAIM_LASTS, sensitive)
    ]


def claim(session: store.Session, deliveries: list[Delivery]) -> None:
    for each in deliveries:
        session.insert(
            "deliveries",
            notice_id=each.notice_id,
            address=each.address.key,
            started_at=each.started_at,
        )


def deliver(db: store.Database, claimed: list[Delivery]) -> list[str]:
    """Returns a message for each address that failed."""
    failed: dict[Address, str] = {}
    failures: dict[Delivery, str | None] = dict.fromkeys(claimed, "the run was interrupted")
    try:
        for each in claimed:
            # After one failure the address's later notices wait too, and so keep their order.
            failures[each] = failed.get(each.address) or each.address.send(each.title, each.body)
            if failure := failures[each]:
                failed[each.address] = failure
    finally:
        with store.writing(db) as session:
            for each, failure in failures.items():
                session.execute(
                    "update deliveries set delivered = $1, failure = $2 "
                    "where notice_id = $3 and address = $4 and started_at = $5",
                    failure is None,
                    failure,
                    each.notice_id,
                    each.address.key,
                    each.started_at,
                )
    return [
        f"sending to {address} failed: {failure}. The next run tries again."
        for address, failure in failed.items()
    ]
