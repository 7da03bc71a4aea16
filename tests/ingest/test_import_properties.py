"""What holds for any list that a user imports."""

from datetime import timedelta
from pathlib import Path

import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import flarecat
from flarecat_catalog.targets import TARGETS
from tests.conftest import place
from tests.ingest.well_known import FLARES
from tests.lists import content

PEAKS = [
    pd.to_datetime(line[:6], format="%y%m%d") + timedelta(hours=int(p[:2]), minutes=int(p[2:]))
    for line in FLARES.strip().splitlines()
    for p in [line.split()[3]]
]
LABELS = [target.column for target in TARGETS.values()]
quick = settings(max_examples=6, phases=[Phase.generate])  # Shrinking would take minutes.


def some(*values):
    return st.sampled_from(values)


def table(header, row):
    rows = st.lists(row, min_size=1, max_size=8)
    return rows.map(lambda rows: "\n".join([header, *(",".join(map(str, r)) for r in rows), ""]))


EVENT_LISTS = table(
    "onset_time,flare_time,pfu",
    st.builds(
        lambda peak, delay, named, pfu: (peak + timedelta(hours=delay), peak if named else "", pfu),
        some(*PEAKS),
        some(1, 5, 40, 100),
        st.booleans(),
        some("", 0, 3, 12, 150, 4000),
    ),
)
FLARE_LISTS = table(
    "start,peak,class,position,region,caused_spe",
    st.builds(
        lambda peak, rise, off, *rest: (
            peak - timedelta(minutes=rise),
            peak + timedelta(minutes=off),
            *rest,
        ),
        some(*PEAKS),
        some(3, 20, 80),
        some(0, 1, 45),
        some("C2.0", "M7.7", "X17.2"),
        some("", "N10W10", "S20E70"),
        some("", 486),
        some("", "true", "false"),
    ),
)
TARGET = some(None, *TARGETS)


def labels(db):
    flares = flarecat.sql("select * from flares", db=db).set_index("flare_id").sort_index()
    return flares[LABELS].astype("boolean")


@quick
@given(EVENT_LISTS | FLARE_LISTS, st.booleans(), some(None, True))
def test_importing_and_removing_restores_the_content(
    backend, _known_template, tmp_path_factory, text, override, complete
):
    Path("any.csv").write_text(text)
    with place(backend, tmp_path_factory.mktemp("copy"), _known_template) as db:
        before, labelled = content(db), labels(db)
        [imported] = flarecat.import_files("any.csv", db=db, override=override, complete=complete)
        assert flarecat.status(db=db).problems == []
        flarecat.remove_import(imported.import_id, db=db)
        assert content(db) == before
        assert labels(db).equals(labelled)  # The ids too.


@quick
@given(EVENT_LISTS, EVENT_LISTS, TARGET)
def test_a_plain_event_list_turns_no_flare_negative(
    backend, _known_template, tmp_path_factory, first, second, target
):
    with place(backend, tmp_path_factory.mktemp("copy"), _known_template) as db:
        for name, text in ("z.csv", first), ("a.csv", second):
            before = labels(db)
            Path(name).write_text(text)
            flarecat.import_files(name, db=db, target=target)
            assert not (~labels(db).fillna(True) & before.fillna(True)).any(axis=None)


COLUMNS = "peak_time end_time reported_class peak_flux_wm2 longitude_deg active_region flare_id"


@quick
@given(FLARE_LISTS, st.sets(some(*COLUMNS.split(), *LABELS)), some("csv", "json", "parquet"))
def test_importing_our_own_export_changes_no_flare(
    backend, _known_template, tmp_path_factory, text, columns, suffix
):
    Path("any.csv").write_text(text)
    with place(backend, tmp_path_factory.mktemp("copy"), _known_template) as db:
        flarecat.import_files("any.csv", db=db)
        before = content(db)[:2]
        query = f"select {', '.join(['start_time', 'goes_class', *sorted(columns)])} from flares"
        flarecat.export_sql(query, f"export.{suffix}", db=db)
        flarecat.import_files(f"export.{suffix}", db=db)
        assert content(db)[:2] == before
