"""The cache of downloads."""

from flarecat_ingest.fetching.download import FOREVER, Downloader

URL = "https://publisher.example/list.txt"


def test_a_file_whose_notes_were_cut_short_is_fetched_again(publisher, tmp_path):
    downloader = Downloader(publisher.url, tmp_path / "cache")
    for version in "first", "second":
        publisher.put(URL, version)
        with downloader.fetch(URL, FOREVER) as path:
            assert path.read_text() == version
        [notes] = downloader.cache.rglob(".*.http")
        notes.write_bytes(b"")
