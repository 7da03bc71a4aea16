"""A plain import loses and says so. With --override it wins, until it is removed."""

from pathlib import Path

import pytest

import flarecat
from flarecat_ingest.sources import ngdc
from tests.ingest.well_known import CASES, classes, fill
from tests.lists import NCEI_HEADER, column, content, ncei_url, ngdc_row, rows

OF_1990 = "extract(year from start_time) = 1990"


def correct(db, text):
    Path("fix.csv").write_text(text)
    return flarecat.import_files("fix.csv", db=db, override=True)[0]


@pytest.mark.parametrize(
    ("name", "query", "listed", "corrected", "losing"),
    [
        (
            "fix_position.csv",
            "select latitude_deg from flares where active_region in (7434, 12201)",
            [-14, -8],
            [14, -28],
            {"position": 2},
        ),
        (
            "fix_label.csv",
            f"select caused_spe from flares where {OF_1990}",
            [True, False],
            [False, False],
            {"caused_spe": 1},
        ),
        (
            "fix_parent.csv",
            f"select caused_spe from flares where {OF_1990}",
            [True, False],
            [False, True],
            {"caused_spe": 1, "parent": 1},
        ),
    ],
)
def test_a_correction_loses_then_wins_then_is_undone(
    known, publisher, name, query, listed, corrected, losing
):
    query, before = f"{query} order by start_time", content(known)
    [plain] = flarecat.import_files(CASES / name, db=known)
    assert (column(known, query), plain.losing) == (listed, losing)
    assert "--override" in str(plain)
    flarecat.remove_import(plain.import_id, db=known)

    [override] = flarecat.import_files(CASES / name, db=known, override=True)
    assert (column(known, query), override.losing) == (corrected, {})
    assert {"ngdc", "srag"} & set(column(known, "select source from disagreements"))
    history = "select source from flare_history where overrides union "
    history += "select source from event_history where overrides"
    assert column(known, history) == [f"import:{name}"]
    assert flarecat.status(db=known).problems == []

    fill(known, publisher)
    publisher.put(f"{ngdc.ROOT}goes-xrs-report_1989.txt", ngdc_row("890306"))
    flarecat.ingest(db=known, mirror=publisher.root)
    assert column(known, query) == corrected
    flarecat.remove_import(override.import_id, db=known)
    after = content(known)
    assert [[row for row in part if "1989-03" not in row] for part in after] == before


def test_a_corrected_parent_leaves_the_event_its_other_values(known):
    correct(known, "onset_time,flare_time\n2003-11-02 17:35,2003-10-27 11:08\n")
    query = "select reported_class, peak_pfu from proton_events join flares using (flare_id) "
    assert rows(known, f"{query} where caused_s3 order by 2") == [("M1.1", 1570), ("X17.2", 29500)]
    correct(known, "onset_time,flare\n2003-11-02 17:35,farside\n")
    assert classes(known, "caused_s3") == ["X17.2"]


def test_denying_a_label_denies_the_event_and_every_target(known):
    correct(known, "peak_time,caused_spe\n2003-10-28 11:10,no\n")
    labels = "caused_spe or caused_s3 or caused_100mev or caused_gle"
    assert "X17.2" not in classes(known, labels)
    [reason] = column(known, "select no_flare_reason from proton_events where peak_pfu = 29500")
    assert "correction" in reason


def test_a_class_and_region_by_id_keep_the_flare_and_its_event(known):
    [flare_id] = column(known, "select flare_id from flares where reported_class = 'X17.2'")
    imported = correct(known, f"flare_id,class,region\n{flare_id},M1.4,486\n")
    assert imported.added["flare"] == 0
    query = "select reported_class, goes_class, active_region, caused_spe, duration_min from flares"
    assert rows(known, f"{query} where flare_id = {flare_id}") == [
        ("M1.4", "M2.0", 10486, True, 93)
    ]
    with pytest.raises(flarecat.FlarecatError, match="line 2: the catalogue has no flare '999'"):
        correct(known, "flare_id,region\n999,486\n")


def test_naming_the_listed_class_leaves_the_science_flux(known, publisher):
    row = "2003-10-28 11:10,2003-10-28 09:51,2003-10-28 11:24,2.57e-3,X25.7,,\n"
    publisher.put(ncei_url(2003), NCEI_HEADER + row)
    flarecat.ingest("ncei", db=known, mirror=publisher.root)
    correct(known, "start,class,position\n2003-10-28 09:53,X17.2,S16E08\n")
    query = "select goes_class, longitude_deg, time_source from flares where caused_gle"
    assert rows(known, query) == [("X25.7", -8, "ncei")]


def test_the_later_correction_wins(known):
    for name, place in ("z.csv", "N10W10"), ("a.csv", "N20W20"):
        Path(name).write_text(f"start,position\n2003-10-28 09:51,{place}\n")
        flarecat.import_files(name, db=known, override=True)
    assert column(known, "select longitude_deg from flares where caused_gle") == [20]


def test_a_dry_run_says_the_same_and_stores_nothing(known, cli):
    before = content(known)
    words = "import", CASES / "fix_parent.csv", "--override", "--db", known
    dry = cli(*words, "--dry-run").stderr.splitlines()
    assert content(known) == before and column(known, "select count(*) from imports") == [0]
    assert cli(*words).stderr.splitlines()[1:] == dry[1:]
    assert (
        "nothing stored" in dry[0]
        and "  flares relabelled: spe 1 now positive, 1 now negative" in dry
    )
    assert cli("import", CASES / "mjd.csv", "--dry-run").exit_code == 0
    assert not Path("flarecat.duckdb").exists()
