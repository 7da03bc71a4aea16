"""`export`: a valid data package that is whole, credits its sources and gives nothing away."""

import hashlib
import json
import socket
from pathlib import Path

import frictionless
import numpy as np
import pandas as pd
import pytest
from pyarrow import parquet
from sklearn.metrics import roc_auc_score

import flarecat
from flarecat_analysis.features.registry import FEATURE_SETS
from flarecat_catalog import store
from flarecat_catalog.dictionary import describe_all
from flarecat_ingest.sources import SOURCES
from tests.conftest import on_a_file
from tests.eruption_lists import cdaw_list
from tests.lists import NGDC_2011, ngdc_row

in_both_formats = pytest.mark.parametrize("format", ["parquet", "csv"])
QUICK = {"methods": "logistic", "jobs": 1}


def descriptor(folder="out"):
    return json.loads(Path(folder, "datapackage.json").read_text("utf-8"))


def table(name, format="parquet"):
    return getattr(pd, f"read_{format}")(f"out/{name}.{format}")


def own_rows(count=120, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=count)
    return pd.DataFrame(
        {
            "region": seed * 100 + np.arange(count) // 3,
            "when": pd.date_range("2020-01-01 00:00:00.5", periods=count, freq="9D"),
            "-x, é": np.where(x < -1.5, np.nan, x),
            "kind": random.choice(
                ["=1+1", 'a "b"\nc', "/data/one/ü.fits", "/data/two/ü.fits"], count
            ),
            "y": x + random.normal(size=count) > 0.5,
        }
    )


@pytest.fixture
def small(db, publisher):
    """A flare from a publisher, a CME in a publisher's format, and a flare of the user's."""
    publisher.put(NGDC_2011, ngdc_row() + ngdc_row("110609", place="S21W54"))
    flarecat.ingest("ngdc", mirror=publisher.root, db=db)
    Path("cmes.txt").write_text(cdaw_list(("2011-06-07 06:49",)))
    Path("mine.csv").write_text("start,class,tmax_mk\n2011-06-02 01:00,M1.1,17.5\n")
    flarecat.import_files(["cmes.txt", "mine.csv"], db=db)
    return db


@in_both_formats
def test_frictionless_accepts_it_and_notices_a_change(small, format, cli, monkeypatch):
    flarecat.study(rows=own_rows(), label="y", time="when", repeats=2, db=small, **QUICK)
    assert cli("export", "out", "--study", 1, "--format", format, "--db", small).exit_code == 0
    monkeypatch.setattr(socket, "getaddrinfo", None)
    report = frictionless.validate("out/datapackage.json")
    assert report.flatten(["type", "message"]) == [] and len(report.tasks) > 15

    resources = {each["name"]: each for each in descriptor()["resources"]}
    for name, each in resources.items():
        content = Path("out", each["path"]).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        assert each["hash"] == f"sha256:{digest}"
        assert f"{digest}  {each['path']}" in Path("out/SHA256SUMS").read_text().splitlines()
        assert len(table(name, format)) == each["rows"]
        assert all(field["description"] for field in each["schema"]["fields"])
    fields = {each["name"]: each for each in resources["cmes"]["schema"]["fields"]}
    mass = {"name": "mass_g", "type": "number", "description": "Mass.", "unit": "g"}
    assert mass.items() <= fields["mass_g"].items()
    assert list(table("flares", format)["goes_class"]) == ["M1.5", "M3.5", "M3.5"]
    assert 2011 in list(table("flare_years", format)["year"])

    package = descriptor()
    package["resources"][0]["schema"]["fields"][4]["type"] = "integer"
    Path("out/datapackage.json").write_text(json.dumps(package))
    assert not frictionless.validate("out/datapackage.json").valid


@on_a_file
def test_it_credits_the_sources_that_it_has(small):
    readme = (flarecat.export_package("out", db=small) / "README.md").read_text("utf-8")
    credits = {each["title"]: each["credit"] for each in descriptor()["sources"]}
    assert credits == {
        "ngdc": SOURCES["ngdc"].credit,
        "import:cmes.txt": SOURCES["cdaw"].credit,
        "import:mine.csv": None,
    }
    assert "CDAW Data Center" in readme and "SRAG" not in readme and "imulated" not in readme
    checksum = flarecat.sql("select content_sha256 from catalog_info", db=small).iloc[0, 0]
    assert descriptor()["content_sha256"] == checksum and checksum in readme
    assert all(source.credit for source in SOURCES.values())


@on_a_file
def test_a_package_of_own_rows_alone_cites_them_and_no_catalogue(db):
    study = flarecat.study(rows=own_rows(), label="y", repeats=1, db=db, **QUICK)
    readme = (flarecat.export_package("out", study) / "README.md").read_text("utf-8")
    fingerprint = study.record["row_fingerprint"]
    assert f"rows have the checksum {fingerprint}" in readme
    assert "- `rows`: Given by the author. [Say whose data these are.]" in readme
    assert "catalogue's content" not in readme and "read the catalogue" not in readme
    assert descriptor()["content_sha256"] is None
    assert descriptor()["name"] == f"flarecat-{fingerprint:.12}"


@on_a_file
def test_every_feature_has_a_meaning(db):
    with store.reading(db) as session:
        flares = describe_all(session)["flares"].meanings
    for each in FEATURE_SETS.values():
        assert set(each.all_columns) <= {*flares, *each.meanings}


def repeated_elsewhere(study, cli, monkeypatch, format):
    """Export it, move the package away, and run the command that the package gives."""
    flarecat.export_package("out", study, format=format)
    predictions, rows, splits = (table(name, format) for name in ("predictions", "rows", "splits"))
    assert len(rows) == len(study.rows)
    for (_, split), given in zip(splits.groupby("split"), study.splits, strict=True):
        places = [
            list(split["row_number"][split["role"] == role] - 1) for role in ("train", "test")
        ]
        assert places == [list(each) for each in given]
    scores = table("scores", format).set_index(["method", "split"])["roc_auc"]
    for fit, tested in predictions.groupby(["method", "split"]):
        labels = rows.set_index("row_number")["label"][tested["row_number"]]
        assert roc_auc_score(labels, tested["probability"]) == pytest.approx(scores[fit], abs=1e-4)

    monkeypatch.chdir(Path("out").rename("of a [colleague]"))
    _, *words = descriptor(".")["study"]["repeat_command"].split()
    done = cli(*words, "--jobs", 1)
    assert "every method's scores are the same" in done.stdout + done.stderr
    again = flarecat.results()
    pd.testing.assert_frame_equal(again.leaderboard, study.leaderboard, check_exact=True)
    assert flarecat.status().problems == []
    return again


@on_a_file
@pytest.mark.parametrize(
    ("options", "format"),
    [
        ({"group": "region", "repeats": 2}, "csv"),
        ({"time": "when", "split": "forward", "feature_sets": [["-x, é"], ["kind"]]}, "parquet"),
        ({"test": "tested.csv"}, "csv"),
    ],
)
def test_a_study_of_own_rows_is_repeated_from_the_package(db, options, format, cli, monkeypatch):
    own_rows().to_csv("rows.csv", index=False)
    own_rows(60, seed=1).to_csv("tested.csv", index=False)
    study = flarecat.study(rows="rows.csv", label="y", db=db, **QUICK, **options)
    repeated_elsewhere(study, cli, monkeypatch, format)


@on_a_file
def test_a_query_is_not_run_by_whoever_repeats_it(simulated_db, cli, monkeypatch):
    query = "select caused_spe, peak_flux_wm2, left(goes_class, 1) as letter from labelled_flares"
    study = flarecat.study(query=query, label="caused_spe", repeats=1, db=simulated_db, **QUICK)
    again = repeated_elsewhere(study, cli, monkeypatch, "parquet")
    notes = " ".join(flarecat.study(again=again.study_id, jobs=1).notes["note"])
    assert "compared with no catalogue" in notes


def test_a_study_of_flares_is_repeated_after_the_catalogue_changed(
    simulated_db, backend, cli, monkeypatch
):
    methods = "forecaster,pruned-balanced,flux-threshold"
    study = flarecat.study(methods=methods, repeats=1, jobs=1, db=simulated_db)
    flarecat.remove_import(1, db=simulated_db)
    again = repeated_elsewhere(study, cli, monkeypatch, "csv" if backend == "duckdb" else "parquet")
    package, readme = descriptor("."), Path("README.md").read_text("utf-8")
    assert package["simulated"] and again.simulated and package["sources"] == []
    assert readme.startswith("# SIMULATED") and "another state of the catalogue" in readme
    assert again.record["content_sha256"] == study.record["content_sha256"]
    if backend == "duckdb":
        assert study.record["content_sha256"] in flarecat.report().read_text("utf-8")


@in_both_formats
def test_no_password_or_folder_is_given_away(small, format, tmp_path):
    private = Path("hidden lab", "o'hidden")
    private.mkdir(parents=True)
    rows = own_rows().assign(kind=lambda f: f["kind"].str.replace("data", "hidden"))
    for name in "rows.csv", "test.csv":
        rows.rename(columns={"-x, é": "/hidden/x"}).to_csv(private / name, index=False)
    flarecat.import_files(Path("mine.csv").rename(private / "more.csv").absolute(), db=small)
    with store.writing(small) as session:
        session.execute(
            "insert into tebbs_measurements (flare_id, start_time, files, failure) "
            "select flare_id, start_time, $1, $2 from flares",
            "/hidden/curve.nc",
            "http://me:hidden@hidden.example/a.nc?key=hidden and C:\\hidden\\b.nc were cut",
        )
    options = {"label": "y", "db": small, **QUICK}
    query = """select n % 3 = 0 as y, sin(n) as x from generate_series(1, 60) numbers(n)
        where 'host=a password=hidden' <> '~/hidden lab/a.csv' -- postgresql://me:x/hidden@a/b"""
    for number, study in enumerate(
        [
            flarecat.study(
                rows=private / "rows.csv", test=tmp_path / private / "test.csv", **options
            ),
            flarecat.study(query=query, repeats=1, **options),
        ]
    ):
        folder = flarecat.export_package(tmp_path / f"out{number}", study, format=format)
        for file in folder.iterdir():
            text = file.read_bytes().decode(errors="replace")
            if file.suffix == ".parquet":
                text += str(parquet.read_table(file).to_pylist())
            assert "hidden" not in text and tmp_path.name not in text, file.name
        again = flarecat.study(again=folder, db=f"{number}.duckdb", jobs=1)
        assert list(again.leaderboard["roc_auc"]) == list(study.leaderboard["roc_auc"])
    assert "--rows rows.csv" in descriptor("out0")["study"]["command"]


@on_a_file
def test_it_is_written_whole_or_not_at_all_and_over_nothing(small, cli, monkeypatch):
    Path("mine").mkdir()
    Path("mine/README.md").write_text("mine")
    Path("empty").mkdir()
    before = sorted(Path().rglob("*"))
    for folder, words, message in [
        ("mine", [], "already holds README.md"),
        ("mine.csv", [], "is a file"),
        ("mine.csv/out", [], "was not written"),
        ("out", ["--study", 1], "holds no study"),
    ]:
        done = cli("export", folder, *words, "--db", small)
        assert done.exit_code == 1 and message in done.stderr
    with monkeypatch.context() as patch:
        patch.setattr("flarecat.exporting.package.readme", lambda _: 1 / 0)
        for folder in "out", "empty":
            with pytest.raises(ZeroDivisionError):
                flarecat.export_package(folder, db=small)
    assert sorted(Path().rglob("*")) == before and Path("mine/README.md").read_text() == "mine"
    monkeypatch.chdir("empty")
    assert cli("export", ".", "--db", small).exit_code == 0 and descriptor(".")


@on_a_file
def test_a_package_that_cannot_be_repeated_says_why(small):
    def refused(folder, message):
        with pytest.raises(flarecat.FlarecatError, match=message):
            flarecat.study(again=folder, db="other.duckdb")

    refused("nowhere", "is no folder with a datapackage.json")
    refused(flarecat.export_package("plain", db=small), "exported without --study")
    study = flarecat.study(rows=own_rows(), label="y", repeats=1, db=small, **QUICK)
    values = flarecat.export_package("out", study, format="csv") / "study_values.csv"
    values.write_text(values.read_text().replace("0.", "1.", 1))
    refused("out", r"study_values\.csv has changed")
    values.unlink()
    refused("out/datapackage.json", r"study_values\.csv is missing")
    Path("out/datapackage.json").write_text(json.dumps(descriptor() | {"schema_revision": "9999"}))
    refused("out", "a newer flarecat wrote")
    Path("out/datapackage.json").write_text("[]")
    refused("out", "is not as `flarecat export` writes it")
    assert not Path("other.duckdb").exists()
