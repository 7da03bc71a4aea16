import io
import json
from datetime import timedelta

import pandas as pd
import pytest

import flarecat
from flarecat_analysis.features.registry import read_features
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.period import utc_now
from flarecat_ingest.simulation import fill_catalogue
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares
from tests.conftest import EARLY, on_a_file
from tests.lists import change, count

TYPED = ["--class", "X8.2", "--start", "2017-09-10T15:35", "--peak", "16:06"]


def catalogue_inputs(session):
    flare_ids = session.frame("select flare_id from flares order by 1")["flare_id"]
    columns = flarecat.make_method("forecaster:stage=cme").training_sets
    return read_features(session, columns, flare_ids)


def test_a_stored_model_forecasts_as_the_same_method_does_in_a_study(simulated_db):
    trained = flarecat.train(db=simulated_db, where=EARLY)
    later = flarecat.forecast(db=simulated_db).set_index("flare_id")
    assert len(later) == count(simulated_db, f"flares where not {EARLY}")
    assert later["new"].all() and not later["trained_on"].any()

    with store.reading(simulated_db) as session:
        inputs = catalogue_inputs(session)
        early = session.frame(f"select flare_id, caused_spe from labelled_flares where {EARLY}")
    assert flarecat.status(db=simulated_db).problems == []
    assert trained.row_count == len(early) == count(simulated_db, "model_flares")
    for name, column in {
        "forecaster:stage=cme": "warning",
        "forecaster-sensitive:stage=cme": "sensitive_warning",
    }.items():
        method = flarecat.make_method(name).fit(inputs.loc[early["flare_id"]], early["caused_spe"])
        tested = inputs.loc[later.index]
        assert list(later["probability"]) == pytest.approx(method.predict_proba(tested)[:, 1], 1e-4)
        assert list(later[column]) == list(method.predict(tested) == 1)


def test_the_fingerprint_follows_the_rows_on_either_backend(simulated_db, tmp_path):
    twin = tmp_path / "twin.duckdb"
    fill_catalogue(twin, flares=count(simulated_db, "flares"))
    first, same = flarecat.train(db=simulated_db), flarecat.train(db=twin)
    assert (first.row_fingerprint, first.model) == (same.row_fingerprint, same.model)
    change(simulated_db, "update adopted_flares set longitude_deg = 1.5 where flare_id = 4000")
    assert flarecat.train(db=simulated_db).row_fingerprint != first.row_fingerprint


def test_a_second_run_issues_nothing_and_marks_training_flares(trained_db):
    issued = len(flarecat.forecast(db=trained_db))
    again = flarecat.forecast(db=trained_db)
    assert 0 < len(again) < issued == count(trained_db, "issued_forecasts")
    assert not again["new"].any()
    both = flarecat.forecast(db=trained_db, since="2004-12-01", until="2005-01-31")
    assert set(both["start_time"].dt.strftime("%Y-%m")) == {"2004-12", "2005-01"}
    assert list(both["trained_on"]) == list(both["start_time"].dt.year == 2004) == list(both["new"])


def test_a_flare_from_its_rise_to_its_label(trained_db):
    db = trained_db
    start = utc_now().replace(microsecond=0) - timedelta(hours=2)
    last = count(db, "adopted_flares")
    change(db, f"delete from adopted_eruptions where flare_id = {last}")

    def revise(values):
        change(db, f"update adopted_flares set {values} where flare_id = {last}")
        return flarecat.forecast(db=db, since=start.date())

    unknown = ["peak_time", "end_time", "peak_flux_wm2", "fluence_jm2", "longitude_deg"]
    blank = ", ".join(f"{name} = null" for name in [*unknown, "caused_spe", "active_region"])
    assert revise(f"start_time = '{start}', {blank}").empty

    peak, end = start + timedelta(minutes=8), start + timedelta(minutes=110)
    first = revise(f"peak_time = '{peak}', peak_flux_wm2 = 1e-5").iloc[0]
    assert first["missing_inputs"].startswith("decay,fluence") and not first["warning"]
    revised = revise(f"end_time = '{end}', peak_flux_wm2 = 1e-3, longitude_deg = 55")
    latest = revised.iloc[0]
    assert latest["warning"] and latest["new"] and latest["revisions"] == 1
    assert latest["first_probability"] == first["probability"] and not latest["first_warning"]
    assert flarecat.scoreboard(revised)[0]["sep_forecast_submission"]["mode"] == "forecast"

    query = "select verified, unlabelled, tp, fn from forecast_verification"
    assert list(flarecat.sql(query, db=db).iloc[0]) == [0, 1, 0, 0]
    revise("caused_spe = true")
    assert list(flarecat.sql(query, db=db).iloc[0]) == [1, 0, 0, 1]


def test_merged_flares_share_one_forecast_and_the_training_mark(trained_db):
    a, b, c = flarecat.forecast(db=trained_db).head(3).to_dict("records")
    trained = flarecat.sql("select max(flare_id) from model_flares", db=trained_db).iloc[0, 0]
    change(
        trained_db,
        f"update flare_ids set current_id = {a['flare_id']} where flare_id = {b['flare_id']}",
        f"update flare_ids set current_id = {trained} where flare_id = {c['flare_id']}",
    )
    query = f"select * from forecasts where forecast_id <= {c['forecast_id']} order by forecast_id"
    merged, seen = flarecat.sql(query, db=trained_db).to_dict("records")
    assert (merged["flare_id"], merged["first_probability"]) == (a["flare_id"], a["probability"])
    assert (seen["flare_id"], seen["trained_on"]) == (trained, True)


def test_verification_agrees_with_the_scores_package(simulated_db):
    from scores.categorical import BinaryContingencyManager
    from xarray import DataArray

    trained = flarecat.train(db=simulated_db, where=EARLY)
    calls = flarecat.forecast(db=simulated_db, since="2003-01-01")
    calls = calls[~calls["trained_on"] & calls["caused_spe"].notna()]
    calls = calls[calls["stage"] == "cme"]
    said, label = (calls[name].to_numpy(float) for name in ("warning", "caused_spe"))
    table = BinaryContingencyManager(DataArray(said), DataArray(label))
    brier = ((calls["probability"] - label) ** 2).mean()
    expected = {
        "verified": len(calls),
        "tss": table.true_skill_statistic().item(),
        "hss": table.heidke_skill_score().item(),
        "pod": table.probability_of_detection().item(),
        "far": table.false_alarm_ratio().item(),
        "brier_skill": 1 - brier / ((trained.positives / trained.row_count - label) ** 2).mean(),
        "warned_before_onset": 0,
    }
    query = "select * from forecast_verification where stage = 'cme'"
    row = flarecat.sql(query, db=simulated_db).iloc[0]
    assert dict(row[list(expected)]) == pytest.approx(expected) and row["tp"] > 0
    change(simulated_db, "update issued_forecasts set issued_at = start_time")
    assert flarecat.sql(query, db=simulated_db)["warned_before_onset"].item() == row["tp"]


def test_a_typed_flare_gets_the_forecast_of_its_twin_in_the_catalogue(simulated_db):
    change(simulated_db, "update flare_records set tmax_mk = null")
    flarecat.train(db=simulated_db)
    calls = flarecat.forecast(db=simulated_db, since="2003-01-01", until="2003-12-31")
    twin = calls[calls["missing_inputs"].isna() & (calls["longitude_deg"] > 0)]
    twin = twin[twin["has_cme"] & twin["type_ii"]].iloc[-1]
    listed = f"select reported_class from flares where flare_id = {twin['flare_id']}"
    flare = flarecat.typed_flare(
        flarecat.sql(listed, db=simulated_db).iloc[0, 0],
        twin["start_time"],
        peak=twin["peak_time"],
        end=twin["end_time"],
        position=f"N10W{twin['longitude_deg']:.6f}",
        region=twin["active_region"],
        fluence=0.7 * twin["fluence_jm2"],
    )
    typed = flarecat.forecast(db=simulated_db, flare=flare).iloc[0]
    assert typed["probability"] == pytest.approx(twin["flare_probability"])
    assert pd.isna(typed["flare_id"]) and typed["trained_on"]
    evidence = flarecat.typed_flare(
        "M1",
        twin["start_time"],
        type_ii=True,
        type_iv=twin["type_iv"],
        cme_speed=twin["cme_speed_kms"],
        cme_width=twin["cme_width_deg"],
    )
    flare |= {name: value for name, value in evidence.items() if flare[name] is None}
    typed = flarecat.forecast(db=simulated_db, flare=flare).iloc[0]
    for name in ("radio_probability", "probability", "probability_s2"):
        assert typed[name] == pytest.approx(twin[name])


@pytest.mark.parametrize(
    ("start", "true_scale", "flux"),
    [
        ("2017-09-06 11:53", False, 1e-3),
        ("2017-09-06 11:53", True, 7e-4),
        ("2024-05-14 16:46", False, 7e-4),
    ],
)
def test_a_typed_class_is_on_the_scale_of_its_day(start, true_scale, flux):
    flare = flarecat.typed_flare("x7", start, fluence=0.7, true_scale=true_scale)
    assert (flare["peak_flux_wm2"], flare["fluence_jm2"]) == pytest.approx((flux, 1000 * flux))


def test_typed_times_cross_midnight_and_become_utc():
    flare = flarecat.typed_flare(
        "M5", "2024-01-01T00:50+01:00", peak="00:10", end="2024-01-01 01:00"
    )
    assert [str(flare[f"{name}_time"]) for name in ("start", "peak", "end")] == [
        "2023-12-31 23:50:00",
        "2024-01-01 00:10:00",
        "2024-01-01 01:00:00",
    ]


def test_every_output_format(simulated_db, cli, tmp_path):
    def run(*args):
        done = cli("forecast", *args, "--db", simulated_db)
        assert done.exit_code == 0 and "simulated" in done.stderr
        return done.stdout

    assert "simulated Sun" in cli("train", "--db", simulated_db).stdout
    month = ["--since", "2003-01-01", "--until", "2003-01-31"]
    rows = json.loads(run(*month, "--format", "json"))
    assert len(run(*month).splitlines()) == len(rows) + 2 > 10
    table = pd.read_csv(io.StringIO(run(*month, "--format", "csv")))
    assert list(table["probability"]) == pytest.approx([row["probability"] for row in rows])
    submissions = json.loads(run(*month, "--format", "scoreboard"))
    (tmp_path / "out").mkdir()
    for _ in range(2):
        run(*month, "--format", "scoreboard", "--output", "out")
    written = [json.loads(path.read_text()) for path in (tmp_path / "out").iterdir()]
    assert sorted(written, key=str) == sorted(submissions, key=str) and len(written) == len(rows)
    assert submissions[0]["sep_forecast_submission"]["options"] == "trained on this flare"
    assert json.loads(run("--since", "2090-01-01", "--format", "scoreboard")) == []

    typed = run(*TYPED, "--position", "S08W88", "--region", "2673", "--format", "scoreboard")
    body = json.loads(typed)["sep_forecast_submission"]
    assert (body["model"]["short_name"], body["mode"]) == ("flarecat-SIMULATED-1", "historical")
    assert body["triggers"][0]["flare"] == {
        "last_data_time": "2017-09-10T16:06:00Z",
        "start_time": "2017-09-10T15:35:00Z",
        "peak_time": "2017-09-10T16:06:00Z",
        "location": "S08W88",
        "intensity": pytest.approx(8.2e-4 / 0.7),
        "noaa_region": 12673,
    }
    call = body["forecasts"][0]
    assert call["all_clear"]["all_clear_boolean"] is False
    assert (
        call["probabilities"][0]["probability_value"] > call["all_clear"]["probability_threshold"]
    )
    assert "sun_activity" in run(*TYPED)  # The catalogue ends in 2010.

    calls = flarecat.forecast(db=simulated_db, since="2003-01-01", until="2003-12-31")
    for sensitive, column in {False: "warning", True: "sensitive_warning"}.items():
        clear = [
            each["sep_forecast_submission"]["forecasts"][0]["all_clear"]["all_clear_boolean"]
            for each in flarecat.scoreboard(calls, sensitive=sensitive)
        ]
        assert clear == list(~calls[column])


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--class", "X1"], "both --class and --start"),
        (["--position", "N15W60"], "both --class and --start"),
        ([*TYPED, "--class", "Z9"], "not a GOES class"),
        ([*TYPED, "--class", "M"], "give its size"),
        ([*TYPED, "--start", "15:35"], "not a date and time"),
        ([*TYPED, "--start", "2017-09-10"], "not a date and time"),
        ([*TYPED, "--end", "15:50"], "follow one another"),
        ([*TYPED, "--end", "2018-09-10T17:00"], "within 2 days"),
        ([*TYPED, "--position", "west"], "not a position"),
        ([*TYPED, "--fluence", "nan"], "--fluence"),
        ([*TYPED, "--since", "2017-01-01"], "takes no --since"),
        (["--since", "2017-01-02", "--until", "2017-01-01"], "is after --until"),
        (["--output", "calls.txt"], "--output takes"),
        (["--output", "nowhere/calls.csv"], "folder that exists"),
        (["--format", "scoreboard", "--output", "calls.json"], "no folder"),
        (["--sensitive", "--since", "2017-01-01"], "--format scoreboard"),
        (["--type-ii"], "both --class and --start"),
        ([*TYPED, "--cme-speed", "0"], "give --no-cme"),
        ([*TYPED, "--cme-speed", "nan"], "not a speed"),
        ([*TYPED, "--cme-width", "400"], "not a full width"),
        ([*TYPED, "--cme-speed", "900", "--no-cme"], "--no-cme does not go"),
        ([*TYPED, "--cme-time", "16:00"], "needs --cme-speed or --cme-width"),
        ([*TYPED, "--cme-speed", "900", "--cme-time", "2017-09-12T16:00"], "too far"),
        ([*TYPED, "--as-of", "2017-09-10T17:00"], "takes no"),
        (["--as-of", "yesterday"], "not a time"),
        (["--as-of", "2190-01-01"], "has not come yet"),
        (["--query", "select 1", "--since", "2017-01-01"], "no other option"),
        (["--format", "scoreboard", "--target", "gle"], "no channel"),
        (["--format", "scoreboard", "--spase-id", "spase://a b"], "not an id"),
    ],
)
def test_wrong_usage_is_refused_before_the_catalogue_is_opened(cli, args, words):
    done = cli("forecast", *args)
    assert (done.exit_code, done.stdout) == (2, "") and words in done.stderr


def test_what_cannot_be_trained_or_loaded_is_one_clear_error(simulated_db):
    db = simulated_db
    with pytest.raises(FlarecatError, match="no model yet"):
        flarecat.forecast(db=db)
    with pytest.raises(FlarecatError, match="at least 4 positive"):
        flarecat.train(db=db, where="not caused_spe")
    with pytest.raises(FlarecatError, match="30 are needed"):
        flarecat.train(db=db, where="caused_spe or flare_id between 4000 and 4004")
    assert count(db, "models") == 0
    flarecat.train(db=db)
    with pytest.raises(FlarecatError, match="no model 7"):
        flarecat.forecast(db=db, model=7)
    with pytest.raises(UsageError, match="YYYY-MM-DD"):
        flarecat.forecast(db=db, since="last week")
    change(db, "update models set parameters = '{}'")
    with pytest.raises(FlarecatError, match="damaged"):
        flarecat.forecast(db=db)
    change(db, "update models set format_version = 99")
    with pytest.raises(FlarecatError, match="has format 99"):
        flarecat.forecast(db=db)
    assert count(db, "issued_forecasts") == 0


def test_labels_and_proton_lists_are_no_inputs(simulated_db):
    with store.writing(simulated_db) as session:
        before = catalogue_inputs(session).sort_index()
        session.execute("update adopted_flares set caused_spe = null")
        for table in ("flare_labels", "event_links", "event_records"):
            session.execute(f"delete from {table}")
        pd.testing.assert_frame_equal(catalogue_inputs(session).sort_index(), before)


@on_a_file
def test_one_command_ingests_and_forecasts_even_if_the_pull_fails(db, cli, tmp_path):
    sun = simulate_flares(3000)
    (mirror := tmp_path / "mirror").mkdir()
    write_mirror(sun[:-5], mirror)
    flarecat.ingest(db=db, mirror=mirror)
    flarecat.train(db=db)
    write_mirror(sun, mirror)
    run = ["forecast", "--ingest", "--db", db, "--output", "out.csv", "--mirror"]
    done = cli(*run, mirror)
    assert (done.exit_code, done.stdout + done.stderr) == (0, "")
    assert (~pd.read_csv("out.csv")["trained_on"]).sum() == 5
    (tmp_path / "out.csv").unlink()
    (empty := tmp_path / "empty").mkdir()
    assert cli(*run, empty).exit_code == 1 and len(pd.read_csv("out.csv"))
