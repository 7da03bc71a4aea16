"""Do temperatures help? And those of a selective list, which must reach no study."""

import numpy as np
import pytest

import flarecat
from flarecat import workflows
from flarecat_analysis.features.registry import read_features
from flarecat_analysis.study.answers import answers
from flarecat_catalog import store
from flarecat_ingest.series.xrays.derive import DeriveSummary
from flarecat_ingest.simulation.publishers import write_mirror
from flarecat_ingest.simulation.sun import simulate_flares
from tests.conftest import on_a_file, simulate
from tests.lists import column

QUICK = {"methods": "logistic,undersample", "split": "years", "jobs": 1}
SETS = ["list", "list,tmax_mk,emmax_1e49"]


def remove_temperatures(db):
    flarecat.remove_import(1, db=db)


@pytest.fixture
def unmeasured(copy_of):
    return copy_of(simulate, remove_temperatures)


def measured(db, cooler_by):
    flares = flarecat.sql("select flare_id, peak_time, caused_spe from flares order by 2", db=db)
    is_parent = flares["caused_spe"].fillna(False).to_numpy(bool)
    noise = np.random.default_rng(0).normal(size=(2, len(flares)))
    return flares.assign(
        caused_spe=is_parent, Tmax=20 + noise[0] - cooler_by * is_parent, logEM=49 + noise[1] / 5
    )


def import_values(db, table, **options):
    table[["peak_time", "Tmax", "logEM"]].to_csv("mine.csv", index=False)
    return flarecat.import_files("mine.csv", db=db, **options)


@on_a_file
@pytest.mark.parametrize(("cooler_by", "verdict"), [(8, "helped"), (0, "made no significant")])
def test_one_study_says_whether_temperatures_helped(unmeasured, cli, cooler_by, verdict):
    import_values(unmeasured, measured(unmeasured, cooler_by))
    study = flarecat.study(db=unmeasured, feature_sets=SETS, **QUICK)
    [answer] = answers(study)
    scores = study.leaderboard.groupby("feature_set")["average_precision"].mean()
    assert answer.startswith(f"The temperatures {verdict}")
    assert f"{scores[SETS[1]] - scores['list']:+.3f} [" in answer
    assert answer in cli("results", "--db", unmeasured).stdout
    assert flarecat.study(db=unmeasured, **QUICK).specification["features"] == "list"
    if cooler_by:
        assert "The temperatures helped" in flarecat.report(study).read_text()


def test_a_list_of_parents_gives_no_study_a_temperature(unmeasured):
    table = measured(unmeasured, 0)
    [imported] = import_values(unmeasured, table[table["caused_spe"]])
    assert "studies and models leave them out" in str(imported)
    assert column(unmeasured, "select count(tmax_mk) from flares") == [24]
    for origin in None, "import:mine.csv":
        with pytest.raises(flarecat.UsageError, match="selective"):
            flarecat.study(db=unmeasured, feature_sets=SETS, thermal_origin=origin, **QUICK)
    with store.reading(unmeasured) as session:
        inputs = read_features(session, "tmax_mk,emmax_1e49,temperature", table["flare_id"])
    assert inputs.isna().all(axis=None)

    seen = "peak_flux_wm2, caused_spe, coalesce(tmax_mk, peak_flux_wm2) as t"
    options = {"db": unmeasured, "label": "caused_spe", "methods": "logistic", "repeats": 1}
    for query in (
        f"select {seen} from flares",
        f"select {seen} from adopted_flares left join thermal_measurements using (flare_id)",
    ):
        assert flarecat.study(query=query, **options).rows["t"].max() < 1
    exported = flarecat.sql(
        "select flare_id, peak_flux_wm2, caused_spe, tmax_mk from flares", db=unmeasured
    )
    assert "tmax_mk" not in flarecat.study(rows=exported, **options).rows


@on_a_file
def test_a_complete_list_may_still_pick_whose_temperature_it_gives(unmeasured):
    table = measured(unmeasured, 0)
    import_values(
        unmeasured,
        table.assign(Tmax=table["Tmax"].where(table["caused_spe"]), logEM=None),
        complete=True,
    )
    assert column(unmeasured, "select distinct selective from thermal_measurements") == [True]


@pytest.fixture
def quick_run(monkeypatch, publisher):
    """`run` on a mirror, with quick methods and no report."""
    write_mirror(simulate_flares(4000), publisher.root)
    monkeypatch.setattr(workflows, "study", lambda **kw: flarecat.study(**kw | QUICK))
    monkeypatch.setattr(workflows, "report", lambda *_: None)
    return "run", "--mirror", publisher.root


def derive_all_but_the_last_ten(*, db, **_):
    """Those ten are provisional, and every parent is censored."""
    flares = flarecat.sql("select * from flares order by start_time", db=db)
    values = flares[["flare_id", "start_time", "peak_time", "end_time"]].assign(
        tmax_mk=np.where(flares["caused_spe"].fillna(False), 12, 20),
        tmax_time=flares["peak_time"],
        emmax_1e49=1,
        emmax_time=flares["end_time"],
        net_long_flux_wm2=flares["peak_flux_wm2"],
        censored=flares["caused_spe"],
        provisional=np.arange(len(flares)) >= len(flares) - 10,
    )
    with store.writing(db) as session:
        session.append("tebbs_measurements", values)
    return DeriveSummary(len(values), {}, 0, ())


def test_run_derives_and_studies_the_flares_with_final_values(quick_run, cli, monkeypatch):
    monkeypatch.setattr(workflows, "derive", derive_all_but_the_last_ten)
    assert "Measured" not in cli(*quick_run, "--no-derive").stderr
    assert flarecat.results().record["feature_set"] == "list"
    done, study = cli(*quick_run), flarecat.results()
    assert list(study.specification["feature_sets"]) == ["list", "thermal"]
    assert (study.record["row_count"], study.record["positives"]) == (3990, 12)
    assert "The temperatures helped" in done.stdout and "12 of the flares saturated" in done.stderr


def test_run_goes_on_without_light_curves_and_takes_a_table_of_temperatures(quick_run, cli):
    done = cli(*quick_run)
    assert done.exit_code == 0 and "Going on without new temperatures" in done.stderr
    measured(None, 8)[["peak_time", "Tmax"]][:3000].to_csv("mine.csv", index=False)
    study = flarecat.run("mine.csv").study
    assert list(study.specification["feature_sets"]) == ["list", "list,tmax_mk"]
    assert study.record["row_count"] == 3000


@on_a_file
def test_the_forecaster_has_its_own_answer_and_a_caution_blames_no_listed_timing(unmeasured):
    table = measured(unmeasured, 0)
    import_values(unmeasured, table[table["caused_spe"] | (table.index % 2 == 0)], complete=True)
    methods = "logistic,forecaster:temperature=false,forecaster"
    study = flarecat.study(db=unmeasured, feature_sets=SETS, methods=methods, repeats=1, jobs=1)
    of_sets, of_forecaster = answers(study)
    assert "the average precision of logistic changes" in of_sets
    assert of_forecaster.startswith("For forecaster, the temperatures")
    assert "tmax_mk" in study.bias() and "_min" not in study.bias()
    assert "Target: a proton event" in study.table("markdown", "differences")


@on_a_file
def test_a_comparison_that_cannot_be_made_says_why(unmeasured):
    import_values(unmeasured, measured(unmeasured, 0))
    with pytest.raises(
        flarecat.FlarecatError, match=r"mine\.csv gives no .*start_to_tmax_min.* Name only"
    ):
        flarecat.study(db=unmeasured, feature_sets=["list", "thermal"], **QUICK)
    study = flarecat.study(db=unmeasured, feature_sets=SETS, methods="forecaster", repeats=1)
    assert "feature sets were not compared" in " ".join(study.cautions())
