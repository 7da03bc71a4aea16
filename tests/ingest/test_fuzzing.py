"""Any input gives records or a clear refusal. FLARECAT_FUZZ_ROUNDS makes the run longer."""

import json
import os
import random
from pathlib import Path

import pytest

from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.importing.lists import read_list
from flarecat_ingest.sources import SOURCES
from flarecat_ingest.storing.records import records_table
from tests.eruption_lists import analysis, cdaw_list, donki_entry, event_feed, faint_cmes, rsp
from tests.ingest.test_importing import AS_SAVED
from tests.lists import (
    NCEI_HEADER,
    SRAG_HEADER,
    live_feed,
    ngdc_row,
    noaa_page,
    srag_row,
    swpc_report,
    thermal_row,
    xra,
)

DONKI = {"flrID": "a", "beginTime": "2013-10-28T01:41Z", "peakTime": "2013-10-28T02:03Z"}
SEEDS = {
    "ngdc": ngdc_row(place="S21W54", rest="4.4E-02 11226") * 3,
    "swpc": swpc_report(
        "2011-06-07", xra(), xra().replace("XRA  1-8A  ", "FLA  S21W54"), rsp(speed="750")
    ),
    "swpc-live": live_feed(("2026-05-01T10:00Z", "2026-05-01T10:10Z", None, "C2.0", 2e-6)),
    "ncei": NCEI_HEADER + "2024-01-01 00:10,2024-01-01 00:01,,2e-6,C2.0,1e-3,GOES-16\n" * 2,
    "donki": json.dumps([DONKI | {"classType": "X1.0", "sourceLocation": "N07W63"}]),
    "njit": json.dumps([thermal_row()] * 2),
    "srag": SRAG_HEADER + srag_row("2011-06-07 08:20", "2011-06-07 06:41", 70, "M2.5") * 2,
    "noaa": noaa_page(*[("2011 06/07 0820", "06/07 1820", "72", "", "S21W64", "M2 6/7 0641")] * 2),
    "events": "onset,max,pfu,flare,location\n2011-06-07 08:20,1820,72,M2 6/7 0641,S21W64\n",
    "cdaw": cdaw_list(*faint_cmes(days=1), ("2011-06-07 06:49", 1255, 360, 250)),
    "donki-cme": json.dumps([donki_entry("2026-06-01", analysis(), analysis(featureCode="SH"))]),
    "analyses": json.dumps([analysis(associatedCMEID="2010-08-01T08:20:00-CME-001")] * 2),
    "swpc-events": event_feed(),
    "cmes": "date,time,central,width,speed,mpa\n2011-06-07,06:49,Halo,360,1255,250\n",
    "bursts": "start,end,burst_type,speed\n2011-06-07 06:25,06:50,II/2,750\n",
    **AS_SAVED,
}
PIECES = [
    *(bytes([code]) for code in b'0019,.;:/-+ \t\n\r"\\[]{}<>eE\x00\xff\x1a'),
    *(b"1e999", b"9" * 30, b"9999", b"null", b"\\ud800", b"\\u0000", "²٣".encode(), b"[[", b"{}"),
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 1, 1, 4, 20, 10**6])] = rng.choice([b"", *PIECES])
    return bytes(data)


def check(name, data):
    """Whether the data were accepted, by their source's reader and by `import`."""
    Path("fuzzed").write_bytes(data)
    readers = [lambda: read_list(Path("fuzzed")).parsed]
    if name in SOURCES:
        readers.append(lambda: SOURCES[name].parse(data))
    accepted = 0
    for read in readers:
        try:
            parsed = read()
        except FlarecatError:
            continue
        accepted += 1
        assert len(parsed.records) == len(parsed.lines) == len(parsed.raws)
        # Whatever is accepted must be storable on both backends.
        texts = [*parsed.raws, *(raw + why for _, why, raw in parsed.rejected)]
        assert b"\0" not in "".join(texts).encode()
        for kind in set(map(type, parsed.records)):
            records_table(kind, [record for record in parsed.records if type(record) is kind])
    return accepted


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_are_read_or_refused(name):
    seed = SEEDS[name] if isinstance(SEEDS[name], bytes) else SEEDS[name].encode()
    assert check(name, seed) == 1 + (name in SOURCES)
    rng = random.Random(name)
    for _ in range(int(os.environ.get("FLARECAT_FUZZ_ROUNDS", 40))):
        data = mutated(seed, rng)
        try:
            check(name, data)
        except BaseException as error:
            raise AssertionError(f"{data!r}") from error
