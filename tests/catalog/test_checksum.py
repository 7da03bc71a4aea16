"""`catalog_info.content_sha256`: it follows the content, and nothing else."""

import json
import re
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

import flarecat
from flarecat_catalog import store
from flarecat_catalog.info import read_info
from flarecat_catalog.period import utc_now
from flarecat_catalog.schema import Base
from flarecat_catalog.views.checksums import CONTENT, _as_integer
from tests.catalog.old_catalogues import upgrade
from tests.conftest import on_a_file
from tests.eruption_lists import cdaw_list, faint_cmes
from tests.lists import SRAG_HEADER, ngdc_row, srag_row

NO_CONTENT = re.compile(
    r"stud\w+|model\w*|issu\w+|notices|deliveries"  # Results.
    r"|(flare|event|cme|burst|thermal)_(records|members|links|ids)"  # Counted as adopted.
    r"|tebbs_measurements|proton_samples|flux_runs|import_verdicts"  # Counted through others.
    r"|id_counters|ingest_runs|source_\w+|rejected_rows"  # History.
)
NO_CONTENT_COLUMNS = re.compile(
    r"\w+_id|line|superseded_by|row_hash|raw|note|layout|selective_temperatures"
    r"|files|response_sha256|retry_after|tebbs_version|read_options|fine_untried"
)
FILES = {
    "goes.txt": ngdc_row(place="S21W54") + ngdc_row("110609", size="C 41") + ngdc_row("110613"),
    "events.csv": SRAG_HEADER + srag_row("2011-06-07 08:05", "2011-06-07 06:41"),
    "cmes.txt": cdaw_list(("2011-06-07 06:49",), *faint_cmes()),
    "early.csv": "start,class,tmax_mk\n2011-06-02 01:00,M1.1,17.5\n",
}
CHANGES = [
    "update adopted_flares set peak_flux_wm2 = peak_flux_wm2 * 1.000001 where caused_spe",
    "update adopted_flares set caused_s2 = null where caused_spe",
    "update adopted_flares set end_time = end_time + interval '1 second' where caused_spe",
    "update flare_labels set caused_spe = false where caused_spe",
    "update adopted_events set peak_pfu = -peak_pfu",
    "update adopted_events set flare_id = (select max(flare_id) from adopted_flares)",
    "update adopted_cmes set mass_g = 'infinity'",
    "update adopted_bursts set importance = importance + 1",
    "update flare_records set tmax_mk = 0 where tmax_mk > 20",
    "update watched_spans set end_time = end_time - interval '1 day'",
    "insert into flux_months values ('1999-01-01', 'a')",
    "insert into daily_forecast_records (record_id, file_id, line, row_hash, raw, start_time, "
    "day_1_probability) values (1, 1, 1, '', '', '2005-01-01', 0.25), "
    "(2, 1, 2, '', '', '2005-01-02', 0.75)",
    "update daily_forecast_records set day_1_probability = 1 - day_1_probability",  # They swap.
    "update daily_forecast_records set day_2_probability = 0",
]


def info(db):
    with store.reading(db) as session:
        return read_info(session)


def test_it_depends_on_neither_backend_nor_ids_nor_order_nor_folder(db, tmp_path):
    other, elsewhere = tmp_path / "other.duckdb", tmp_path / "elsewhere"
    elsewhere.mkdir()
    for folder, place, names in (tmp_path, db, [*FILES]), (elsewhere, other, [*FILES][::-1]):
        for name in names:
            (folder / name).write_text(FILES[name])
            flarecat.import_files(folder / name, db=place)
    first = "select flare_id from flares order by start_time limit 1"
    assert not flarecat.sql(first, db=db).equals(flarecat.sql(first, db=other))
    with store.writing(other) as session:
        session.execute("update source_files set read_at = timestamp '2020-02-03 04:05'")
    assert re.fullmatch("[0-9a-f]{64}", info(db).content_sha256)
    assert info(db).content_sha256 == info(other).content_sha256
    assert set(info(other).dates.values()) == {"2020-02-03"}
    assert info(db).dates["import:early.csv"] == f"{utc_now():%Y-%m-%d}"


def test_every_change_changes_it_at_once(simulated_db):
    with store.trial(simulated_db) as session:
        seen = [read_info(session).content_sha256]
        for change in CHANGES:
            session.execute(change)
            seen.append(read_info(session).content_sha256)
            assert seen[-1] not in seen[:-1], change


@on_a_file
def test_no_table_or_column_is_forgotten_or_taken_for_another_type(db):
    assert not [t for t in Base.metadata.tables if t not in CONTENT and not NO_CONTENT.fullmatch(t)]
    with store.reading(db) as session:
        for table, listed in CONTENT.items():
            types = {row[0]: row[1] for row in session.rows(f"describe {table}")}
            counted = listed.split()
            if table == "flare_tebbs":
                counted += CONTENT["thermal_measurements"].split()
            left_out = [name for name in types if name not in counted]
            assert not [name for name in left_out if not NO_CONTENT_COLUMNS.fullmatch(name)], table
            for name in set(listed.split()) - {"flare_id"}:
                sql = _as_integer(f"t.{name}") or ""
                assert ("epoch" in sql) == (types[name] == "TIMESTAMP"), name
                assert ("ln(" in sql) == (types[name] in ("DOUBLE", "FLOAT")), name


def test_both_backends_spell_every_number_alike_and_tell_them_apart(db):
    random = np.random.default_rng(0)
    wide = random.uniform(-1, 1, 2000) * 10.0 ** random.integers(-300, 300, 2000)
    edges = [0, 1, 0.5, 1e15, 1e23, 1 + 1e-9, 5e-324, np.inf, -np.inf, *(2.0**n for n in (9, 99))]
    numbers = pd.DataFrame({"x_deg": [*wide, *edges]})
    query = f"select {_as_integer('t.x_deg')} as text from numbers t order by x_deg"
    here, plain = (flarecat.sql(query, db=place, numbers=numbers)["text"] for place in (db, None))
    assert list(here) == list(plain) and here.is_unique


def test_an_older_catalogue_has_it_before_and_after_its_upgrade(old):
    before = info(old)
    upgrade(old)
    assert before.content_sha256 and info(old) == before
    assert flarecat.load_model(1, db=old).content_sha256 is None


@on_a_file
def test_studies_models_and_reports_keep_what_they_read(simulated_db):
    db, then = simulated_db, info(simulated_db)
    query = "select peak_flux_wm2, caused_spe from labelled_flares"
    options = {"db": db, "methods": "climatology", "repeats": 1, "jobs": 1}
    flarecat.study(**options)
    flarecat.study(**options, query=query, label="caused_spe")
    model = flarecat.train(db=db)
    flarecat.train(db=db, method="logistic")
    flarecat.forecast(db=db, since=datetime(2005, 1, 1), until=datetime(2005, 1, 9))
    assert info(db) == then and model.content_sha256 == then.content_sha256

    flarecat.remove_import(1, db=db)
    assert info(db).content_sha256 != then.content_sha256
    flarecat.study(again=1, db=db, jobs=1)
    recorded = " union all ".join(
        f"select content_sha256, source_dates from {table}" for table in ("studies", "models")
    )
    assert flarecat.sql(recorded, db=db).to_numpy().tolist() == [[*then[1:]]] * 5
    page = Path(flarecat.report(1, db=db)).read_text()
    assert then.content_sha256 in page
    assert all(f"{name} {day}" in page for name, day in json.loads(then.source_dates).items())
