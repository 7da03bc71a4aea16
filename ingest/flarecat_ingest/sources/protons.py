"""Five-minute proton flux: SWPC's live feed, and NASA's iSWA, which has kept it since 2010."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from flarecat_catalog.period import utc_now
from flarecat_catalog.silence import LIVE_FLUX
from flarecat_ingest.fetching.download import Downloader
from flarecat_ingest.reading.protons.columns import ISWA_PARAMETERS
from flarecat_ingest.sources import credits, noaa, srag
from flarecat_ingest.sources.base import FluxLayout, Part, Source, months_since

FEED_URL = "https://services.swpc.noaa.gov/json/goes/primary/integral-protons-{}.json"
_SHORTER_FEEDS = {"6-hour": timedelta(hours=6), "1-day": timedelta(1), "3-day": timedelta(3)}
_ISWA_URL = "https://iswa.ccmc.gsfc.nasa.gov/hapi/data?id=goesp_part_flux_P5M"
# The live feed has the latest samples, so a month that is not over need not be asked for often.
_RECHECK_OPEN_MONTH, _MONTH_SETTLES = timedelta(hours=6), timedelta(days=3)


def _feed(_: Downloader) -> list[Part]:
    shorter = tuple((reach, FEED_URL.format(name)) for name, reach in _SHORTER_FEEDS.items())
    return [Part("feed", FEED_URL.format("7-day"), shorter=shorter)]


def iswa_months(_: Downloader | None = None) -> Iterator[Part]:
    """One request a month: the service refuses more than 31 days."""
    for first, stop in months_since(datetime(2010, 4, 1)):
        period = f"time.min={first.isoformat()}Z&time.max={stop.isoformat()}Z"
        url = f"{_ISWA_URL}&parameters={ISWA_PARAMETERS}&{period}&format=csv"
        fresh_after = min(stop + _MONTH_SETTLES, utc_now() - _RECHECK_OPEN_MONTH)
        yield Part(f"{first:%Y-%m}", url, (first, stop), fresh_after)


SWPC = Source(
    LIVE_FLUX,
    _feed,
    FluxLayout(),
    version=1,
    stale_after=timedelta(days=2),
    credit=credits.SWPC,
)
ISWA = Source(
    "iswa-protons",
    iswa_months,
    FluxLayout(),
    version=1,
    follows=(srag.SOURCE, noaa.SOURCE),
    credit=credits.ccmc("iSWA"),
)
