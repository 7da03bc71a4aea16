"""Measure again what an older version of TEBBS made, from the light curves that are still here."""

from collections import defaultdict
from pathlib import Path

from flarecat_catalog.errors import FlarecatError
from flarecat_catalog.progress import log
from flarecat_ingest.fetching.download import Downloader, mirror_path
from flarecat_ingest.reading import files
from flarecat_ingest.reading.options import ReadOptions
from flarecat_ingest.series.xrays.from_files import attempt_files, improves
from flarecat_ingest.series.xrays.products import FEEDS
from flarecat_ingest.series.xrays.response import Response
from flarecat_ingest.series.xrays.stored import StoredAttempts
from flarecat_ingest.series.xrays.window import ListedFlare


def redo_outdated(
    stored: StoredAttempts, response: Response, downloader: Downloader, jobs: int
) -> None:
    """A value whose file is gone, or no longer yields one, stays as it is."""
    by_file: dict[tuple[tuple[str, ...], str | None], list[ListedFlare]] = defaultdict(list)
    retry_after = {}
    for flare in stored.flares:
        if (old := stored.current(flare)) and old.outdated:
            sources, options_json = stored.outdated_sources.get(flare.flare_id, ([], None))
            by_file[tuple(sources), options_json].append(flare)
            retry_after[flare] = old.retry_after
    for (addresses, options_json), flares in by_file.items():
        if not (paths := local_copies(addresses, downloader)):
            continue
        options = ReadOptions.from_json(options_json)
        try:
            attempts = attempt_files(paths, options, flares, stored, response, jobs)
        except FlarecatError as error:
            log.warning(f"{error}. The values that came from it are kept.")
            continue
        for tried in attempts:
            if improves(stored, tried):
                tried = tried._replace(sources=addresses, provisional=addresses[0] in FEEDS)
                stored.record(tried, retry_after[tried.flare], response.sha256, options)


def local_copies(sources: tuple[str, ...], downloader: Downloader) -> list[Path]:
    """Users' files where they were, and downloads in the mirror or the cache; all or none."""
    paths = []
    for source in sources:
        places = [Path(source)]
        if "://" in source:
            places = [downloader.local_copy(source), downloader.cache / mirror_path(source)]
        paths += [place for place in places if files.exists(place)][:1]
    return paths if len(paths) == len(sources) else []
