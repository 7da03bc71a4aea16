"""Only a writer that succeeds upgrades a catalogue, and it says so."""

import logging
from pathlib import Path

import pytest

import flarecat
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError
from tests.catalog.old_catalogues import client, execute, fetch, of_0_2, state, upgrade
from tests.conftest import on_a_server
from tests.lists import NGDC_2011, column, ngdc_row

FLARE = "start,class\n2005-11-01 09:51,M1\n"
HEAD = store.REVISIONS[-1]


def test_readers_see_the_new_schema_and_change_nothing(old, cli):
    before = state(old)
    query = "select distinct schema_revision from catalog_info, my_noted"
    assert cli("sql", query, "--format", "csv", "--db", old).stdout.split()[1:] == [HEAD]
    assert flarecat.status(db=old).problems == []
    assert len(flarecat.results(1, db=old).leaderboard) == 2
    assert flarecat.load_model(1, db=old).positives > 10
    assert state(old) == before


@of_0_2
def test_a_dry_run_and_a_failed_command_upgrade_nothing(old, cli):
    before = state(old)
    Path("mine.csv").write_text(FLARE)
    for exit_code, *command in (
        (0, "import", "mine.csv", "--dry-run", "--mirror", "."),
        (1, "remove", "--import", 99),
    ):
        done = cli(*command, "--db", old)
        assert done.exit_code == exit_code and "was upgraded" not in done.stderr
    assert state(old) == before


@of_0_2
def test_an_ingest_that_fails_upgrades_nothing_and_one_that_works_says_so(old, cli, publisher):
    execute(old, "update ingest_runs set command = 'ingest'")  # As if it were no simulation.
    ingest = "ingest", "ngdc", "--mirror", publisher.root, "--db", old
    assert (cli(*ingest).exit_code, store.stored_revision(old)) == (1, "0007")
    publisher.put(NGDC_2011, ngdc_row())
    first, second = cli(*ingest), cli(*ingest)
    assert f"was upgraded from schema revision 0007 to {HEAD}" in first.stderr
    assert (first.exit_code, second.exit_code, second.stderr) == (0, 0, "")


@of_0_2
def test_a_reader_sees_what_an_older_writer_has_added_since(old, caplog):
    count = "select count(*) from my_notes"
    [before] = column(old, count)
    execute(old, "insert into my_notes values (1, 'later')")
    assert column(old, count) == [before + 1]
    with caplog.at_level(logging.WARNING, "flarecat"):
        upgrade(old)
    assert "was upgraded" in caplog.text


@of_0_2
@on_a_server
@pytest.mark.parametrize("may_make_temporary_tables", [True, False])
def test_a_role_that_may_only_read_can(old, role, may_make_temporary_tables):
    reader, as_reader = role()
    execute(old, f"grant select on all tables in schema public to {reader}")
    as_reader += "%20-c%20default_transaction_read_only%3Don"
    if not may_make_temporary_tables:
        execute(old, f"revoke temp on database {old.rpartition('/')[2]} from public")
    assert flarecat.status(db=as_reader).problems == []
    ours, theirs = (flarecat.results(1, db=each).leaderboard for each in (old, as_reader))
    assert ours.equals(theirs)
    assert flarecat.load_model(2, db=as_reader).method == "logistic"
    assert len(flarecat.sql("select to_char(start_time, 'J') from my_flares", db=as_reader)) == 307
    assert store.stored_revision(old) == "0007"


@of_0_2
@on_a_server
def test_a_role_that_may_read_one_view_queries_the_catalogue_as_it_is(old, role, caplog):
    guest, as_guest = role()
    execute(old, f"grant select on flares, alembic_version to {guest}")
    assert len(flarecat.sql("select flare_id from flares", db=as_guest)) == 307
    assert "is read as it is" in caplog.text
    with pytest.raises(FlarecatError, match="no copy can be upgraded: permission denied"):
        flarecat.status(db=as_guest)


@of_0_2
@on_a_server
def test_a_reader_and_a_colleague_who_writes_do_not_wait_for_each_other(old):
    impatient = f"{old}?options=-c%20lock_timeout%3D2s"
    with client(impatient) as colleague, colleague.transaction():
        colleague.execute("select pg_advisory_xact_lock(7380380986565550452)")  # A writer's.
        colleague.execute("delete from model_flares")
        with store.reading(impatient) as session:
            colleague.execute("update adopted_flares set active_region = 1")
            assert fetch(impatient, "select count(*) from flares")[1] == [(307,)]
            assert session.value("select count(*) from model_flares") > 0
        with store.trial(impatient) as session:
            session.execute("delete from adopted_flares")
            assert fetch(impatient, "select count(*) from flares")[1] == [(307,)]
    assert "pg_temp" not in str(fetch(old, "select relnamespace::regnamespace from pg_class"))


def test_an_older_catalogues_study_is_exported_and_repeated(old, backend):
    before = state(old)
    flarecat.export_package("out", 1, format="csv" if backend == "postgres" else "parquet", db=old)
    assert state(old) == before and "recorded no catalogue's" in Path("out/README.md").read_text()
    again = flarecat.study(again="out", jobs=1)
    assert again.rows["label"].equals(flarecat.results(1, db=old).rows["label"])
