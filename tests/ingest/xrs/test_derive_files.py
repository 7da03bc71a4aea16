import os
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
import pytest

import flarecat
from flarecat_catalog.errors import FlarecatError, UsageError
from flarecat_catalog.query import sql
from flarecat_ingest.series.xrays import from_files
from flarecat_ingest.series.xrays import stored as storing
from flarecat_ingest.series.xrays.derive import derive
from flarecat_ingest.series.xrays.plot import plot_flare
from tests.ingest.xrs import made
from tests.lists import change

NEXT_DAY = made.START + timedelta(days=1)


@pytest.fixture
def run(db, response_file):
    return lambda *files, **options: derive(files, db=db, response=response_file, **options)


def with_gap(frame):
    return frame[~(frame.seconds - frame.seconds[0]).between(1200, 1500)]


def test_values_and_provenance_reach_the_views(db, run, list_flares, stored, response):
    list_flares(made.START, NEXT_DAY)
    summary = run(path := made.write_netcdf("a.nc", made.samples()))
    assert (summary.measured, summary.failed, summary.unattempted) == (1, {}, 1)
    [row] = stored().itertuples()
    assert (row.satellite, row.cadence_s, row.files) == (16, 2, str(path.absolute()))
    assert row.response_sha256 == response.sha256
    flare = sql("select * from flares where flare_id = 1", db=db).iloc[0]
    assert (flare.thermal_origin, flare.tmax_mk) == ("tebbs", pytest.approx(20, rel=0.03))
    assert flare.start_to_emmax_min == pytest.approx(15, abs=0.5)


def test_a_failure_is_null_with_a_reason(run, list_flares, stored):
    list_flares(made.START, NEXT_DAY)
    frame = pd.concat([with_gap(made.samples()), made.samples(NEXT_DAY)])
    assert run(made.write_csv("a.csv", frame)).failed == {"gap": 1}
    failed, sound = stored().itertuples()
    assert failed.failure == "gap"
    assert pd.isna([failed.tmax_mk, failed.tmax_time, failed.hot_test, sound.failure]).all()


def test_only_better_data_replaces_what_is_stored(run, list_flares, stored):
    list_flares()
    broken = made.write_csv("broken.csv", with_gap(made.samples(cadence=1)))
    coarse = made.write_csv("coarse.csv", made.samples(cadence=60))
    fine = made.write_csv("fine.csv", made.samples())
    steps = [(broken, "broken", 1), (broken, "broken", 0), (coarse, "coarse", 1)]
    steps += [(coarse, "coarse", 0), (fine, "fine", 1), (coarse, "fine", 0), (broken, "fine", 0)]
    for given, kept, changed in steps:
        summary = run(given)
        assert summary.measured + len(summary.failed) == changed
        assert [Path(name).stem for name in stored().files] == [kept]


@pytest.mark.parametrize("small_file_bytes", [0, 10**6])
def test_files_in_any_order_are_joined_across_midnight(
    run, list_flares, stored, monkeypatch, small_file_bytes
):
    monkeypatch.setattr(from_files, "SMALL_FILE_BYTES", small_file_bytes)
    list_flares(start := datetime(2022, 3, 4, 23, 55))
    frame = made.samples(start)
    late, early = made.write_netcdf("late.nc", frame[600:]), made.write_csv("early", frame[:600])
    assert run(early).unattempted == 1
    assert run(late, early).measured == 1
    assert stored().tmax_time[0].round("min") == datetime(2022, 3, 5, 0, 3)


def test_a_revised_flare_is_measured_again(db, run, list_flares, stored):
    list_flares(duration=None)
    path = made.write_csv("a.csv", made.samples())
    assert run(path).failed == {"no end time": 1}
    for minute in 25, 30:
        change(db, f"update adopted_flares set end_time = '2022-03-04 12:{minute}'")
        assert run(path).measured == 1
    change(db, "update adopted_flares set peak_flux_wm2 = 1e-3")
    assert run(path).failed == {"contradicts class": 1}
    assert len(stored()) == 1


def test_a_merged_flare_keeps_one_measurement(db, run, list_flares, stored):
    list_flares(NEXT_DAY, made.START)
    run(coarse := made.write_csv("coarse.csv", made.samples(cadence=60)))
    change(
        db,
        "delete from adopted_flares where flare_id = 1",
        "update adopted_flares set flare_id = 1",
        "update flare_ids set current_id = 1",
    )
    assert (run(coarse).measured, stored().flare_id.tolist()) == (0, [2])
    run(made.write_csv("fine.csv", made.samples()))
    assert stored().flare_id.tolist() == [1]


def test_since_and_until_bound_the_start(run, list_flares, stored):
    days = [made.START + timedelta(days=n) for n in range(3)]
    list_flares(*days)
    path = made.write_netcdf("a.nc", pd.concat(map(made.samples, days)))
    run(path, since="2022-03-05", until=NEXT_DAY.date())
    assert stored().flare_id.tolist() == [2]
    with pytest.raises(UsageError, match="is after"):
        run(path, since="2022-03-06", until="2022-03-05")


def test_a_bad_file_among_good_ones_changes_nothing(run, list_flares, stored, monkeypatch):
    monkeypatch.setattr(storing, "STORE_EVERY_S", 0)
    list_flares()
    Path("bad.nc").write_bytes(made.write_netcdf("a.nc", made.samples()).read_bytes()[:3000])
    with pytest.raises(FlarecatError, match=r"bad\.nc: cannot be read"):
        run("a.nc", "bad.nc")
    assert stored().empty


def test_worker_processes_give_the_same_rows(db, run, list_flares, stored, monkeypatch):
    monkeypatch.setattr(from_files, "SMALL_FILE_BYTES", 0)
    monkeypatch.setattr(from_files, "MIN_TASKS_FOR_WORKERS", 2)
    monkeypatch.setattr(from_files, "FLARES_PER_TASK", 2)
    days = [made.START + timedelta(days=n) for n in range(5)]
    list_flares(*days)
    path = made.write_netcdf("a.nc", pd.concat(map(made.samples, days)))
    assert run(path, jobs=2).measured == 5
    parallel = stored()
    change(db, "delete from tebbs_measurements")
    run(path, jobs=1)
    pd.testing.assert_frame_equal(parallel, stored())


def test_the_plot_shows_what_was_stored(db, run, list_flares, stored, response_file):
    list_flares()
    run(made.write_netcdf("a.nc", made.samples()))
    flux, temperature, em = plot_flare(1, db=db, response=response_file).axes
    row = stored().iloc[0]
    levels = [line.get_ydata()[0] for line in flux.lines[2:]]
    assert levels == [row.long_background_wm2, row.short_background_wm2]
    for axes, peak in (temperature, row.tmax_mk), (em, row.emmax_1e49):
        assert pd.Series(axes.lines[0].get_ydata())[150:].max() == pytest.approx(peak)


def test_the_plot_command(db, cli, list_flares, response_file):
    list_flares(made.START, NEXT_DAY)
    options = made.write_csv("a.csv", with_gap(made.samples())), "--db", db
    options += "--response", response_file
    assert cli("plot", 1, *options).exit_code == 0
    assert Path("flare_1.png").read_bytes().startswith(b"\x89PNG")
    assert (
        "Not measured: gap" in plot_flare(1, "a.csv", db=db, response=response_file).get_suptitle()
    )
    assert "no light curve covers flare 2" in cli("plot", 2, *options).stderr
    assert "has no flare 3" in cli("plot", 3.0, *options).stderr
    assert "has no flare 3" in cli("plot", 3, *options).stderr
    for no_id in 1.5, True, None, float("nan"):
        with pytest.raises(flarecat.FlarecatError, match="neither a flare's id nor a time"):
            plot_flare(no_id, "a.csv", db=db, response=response_file)
    assert cli("plot", 1, *options, "--output", "a.doc").exit_code == 2


def goes_7_file(path="go0719910304.fits", start=datetime(1991, 3, 4, 12)):
    """GOES-7 recorded the very fluxes that its row of the response gives for the made flare."""
    frame = made.samples(start)
    true = frame.assign(short=frame.short / 0.85, long=frame.long / 0.7)
    return made.write_sdac(path, true, "GOES 7")


def test_goes_7_follows_solarsoft(run, list_flares, stored):
    list_flares(datetime(1991, 3, 4, 12))
    run(goes_7_file())
    assert stored().tmax_mk[0] == pytest.approx(made.TMAX_MK, rel=0.03)
    assert stored().emmax_1e49[0] == pytest.approx(made.EMMAX_1E49, rel=0.03)
    assert stored().net_long_flux_wm2[0] == pytest.approx(made.PEAK_FLUX_WM2 / 0.7, rel=0.03)


def test_an_older_versions_values_are_redone_from_their_files_or_kept(
    db, run, list_flares, stored, tmp_path
):
    days = [made.START + timedelta(days=n) for n in range(4)]
    list_flares(*days)
    tables = [made.table_of(made.samples(day)).rename(columns={"time": "t"}) for day in days]
    for n, table in enumerate(tables):
        table.to_csv(f"{n}.csv", index=False)
    run(*(f"{n}.csv" for n in range(4)), columns={"t": "time"})
    right = stored()
    change(db, "update tebbs_measurements set tebbs_version = 1, tmax_mk = 5")
    Path("1.csv").unlink()
    Path("2.csv").write_text("<html>")
    with_gap(made.samples(days[3])).pipe(made.table_of).rename(columns={"time": "t"}).to_csv(
        "3.csv"
    )
    summary = run(mirror=tmp_path)
    assert (summary.measured, summary.outdated) == (1, 3)
    assert stored().tmax_mk.tolist() == [right.tmax_mk[0], 5, 5, 5]
    pd.testing.assert_frame_equal(stored()[:1], right[:1])


def test_where_and_the_files_options_on_the_command_line(
    db, cli, list_flares, stored, response_file
):
    list_flares(made.START, NEXT_DAY)
    table = made.table_of(pd.concat([made.samples(), made.samples(NEXT_DAY)])).iloc[:, :3]
    table.set_axis(["t", "a", "b"], axis=1).to_csv(
        path := os.fsdecode(b"caf\xe9.csv"), date_format="%d/%m/%Y %T"
    )
    command = "derive", path, "--db", db, "--response", response_file, "--satellite", 18
    command += "--map", "t=time", "--map", "a=short_flux_wm2", "--map", "b=long_flux_wm2"
    command += "--date-order", "dmy", "--where"
    assert cli(*command, "nonsense > 1").exit_code == 1
    assert cli(*command, "true); delete from adopted_flares; select (1").exit_code == 1
    assert cli(*command, "start_time > '2022-03-05' -- the second").exit_code == 0
    assert stored()[["flare_id", "satellite"]].to_numpy().tolist() == [[2, 18]]
    assert stored().files[0].endswith(r"caf\xe9.csv")


def test_light_curve_gives_the_stored_peaks(db, run, list_flares, stored, response_file):
    list_flares(made.START, NEXT_DAY)
    frame = pd.concat([made.samples(), with_gap(made.samples(NEXT_DAY))])
    made.table_of(frame).drop(columns="satellite").to_csv("a.csv")
    run("a.csv", satellite=16)
    curve, row = flarecat.light_curve(1, db=db, response=response_file), stored().iloc[0]
    assert (curve.temperature_mk.max(), curve.em_1e49.max()) == (row.tmax_mk, row.emmax_1e49)
    assert curve.time[curve.temperature_mk.idxmax()] == row.tmax_time
    assert curve.long_flux_wm2.max() == pytest.approx(made.PEAK_FLUX_WM2)
    assert curve.attrs["long_background_wm2"] == row.long_background_wm2
    failed = flarecat.light_curve(2, db=db, response=response_file)
    assert (failed.attrs["failure"], failed.temperature_mk.count()) == ("gap", 0)
    assert failed.long_flux_wm2.count() > 1000
