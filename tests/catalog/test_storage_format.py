"""The format of a DuckDB file, which outside clients must be able to open."""

import duckdb
import pytest

from flarecat_catalog import store


@pytest.mark.parametrize(("given", "kept"), [("v1.0.0", "v1.2.0+"), ("v1.4.0", "v1.4.0+")])
def test_a_write_raises_it_to_that_of_duckdb_1_2_and_keeps_a_later_one(given, kept, tmp_path):
    db = tmp_path / "mine.duckdb"
    with duckdb.connect(db, config={"storage_compatibility_version": given}) as connection:
        connection.execute("create table mine as select 7")
    with store.writing(db):
        pass
    with store.reading(db) as session:
        tags = session.value("select tags from duckdb_databases() where database_name = 'flarecat'")
        assert (tags["storage_version"], session.value("from mine")) == (kept, 7)
