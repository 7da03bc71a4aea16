import base64
import os

import numpy as np
import pandas as pd
import pytest
import skops.io
from imblearn.ensemble import EasyEnsembleClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, StackingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import flarecat
from flarecat_analysis.methods.fitting import fit_method
from flarecat_analysis.methods.naming import resolve_methods
from flarecat_analysis.methods.registry import LEARNERS, SAMPLERS
from flarecat_analysis.models.safe_format import from_text, to_text
from flarecat_catalog import store
from flarecat_catalog.errors import FlarecatError, UsageError
from tests.catalog.test_schema import alembic
from tests.conftest import EARLY

YEAR = {"since": "2005-01-01", "until": "2005-12-31"}


class Mine(LogisticRegression):
    pass


def machines(count, seed):
    rng = np.random.default_rng(seed)
    maker, load = rng.choice(["acme", "bolt", "007"], count), rng.normal(size=count)
    broke = 2 * load + 2 * (maker == "bolt") + rng.logistic(size=count) > 4
    load[rng.random(count) < 0.05] = np.nan
    return pd.DataFrame({"maker": maker, "load": load, "state": np.where(broke, "broke", "fine")})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "method",
    [
        *(n for n, each in LEARNERS.items() if not (each.reads_own_inputs or each.on_peak_flux)),
        *(f"{name}+logistic" for name in SAMPLERS),
        RandomForestClassifier(5),
        GradientBoostingClassifier(n_estimators=5),
        SVC(),
        SGDClassifier(),
        KNeighborsClassifier(),
        MLPClassifier(4, max_iter=5),
        EasyEnsembleClassifier(2),
        CalibratedClassifierCV(LogisticRegression()),
        TunedThresholdClassifierCV(LogisticRegression()),
        StackingClassifier([("a", SVC())], LogisticRegression()),
        GridSearchCV(LogisticRegression(), {"C": [1, 2]}, scoring="average_precision"),
        make_pipeline(SMOTE(), SelectKBest(k=2), StandardScaler(), LogisticRegression()),
        make_pipeline(make_column_transformer((OneHotEncoder(), ["maker"])), LogisticRegression()),
    ],
    ids=lambda method: method if isinstance(method, str) else type(method).__name__,
)
def test_every_method_and_the_usual_estimators_load_without_trust(method):
    rows = machines(300, 0).astype({"maker": "category"})
    label = rows.pop("state") == "broke"
    try:
        (chosen,) = resolve_methods(method)
        fitted = fit_method(chosen, rows, label)
    except (FlarecatError, ImportError) as error:
        if method != "network":
            raise
        pytest.skip(str(error))
    text, own_types = to_text(fitted)
    assert own_types == []
    assert np.array_equal(from_text(text).predict_proba(rows), fitted.predict_proba(rows))


def test_a_model_of_any_table_predicts_for_new_rows(cli, tmp_path):
    machines(1500, 0).to_csv("old.csv", index=False)
    new = machines(1500, 1)
    new.to_csv("new.csv", index=False)
    done = cli("train", "--rows", "old.csv", "--label", "state", "--method", "smote+logistic")
    assert done.exit_code == 0 and "Yes means 'broke'" in done.stdout

    model, broke = flarecat.load_model(1), new["state"] == "broke"
    probability = model.predict_proba(new[["load", "maker"]])[:, 1]
    assert roc_auc_score(broke, probability) > 0.85
    assert probability.mean() == pytest.approx(broke.mean(), rel=0.2)
    assert list(model.predict(new)) == list(probability > model.threshold)
    one = new.dropna().query("maker == '007'").iloc[0]
    assert model.predict_proba(dict(one))[0, 1] == pytest.approx(probability[one.name])
    assert len(repr(model)) < 80 and "<p>Model 1: smote+logistic" in model._repr_html_()
    with pytest.raises(UsageError, match="lack columns that the model needs: load"):
        model.predict(new[["maker"]])

    assert cli("forecast", "--rows", "new.csv", "--output", "out.csv").exit_code == 0
    assert list(pd.read_csv("out.csv")["probability"]) == pytest.approx(list(probability))
    assert "no stored model forecasts spe" in cli("forecast").stderr
    assert "--rows or --query" in cli("forecast", "--model", 1).stderr
    raw = flarecat.train(rows="old.csv", label="state", method="smote+logistic", calibrate=False)
    assert raw.predict_proba(new)[:, 1].mean() > 1.5 * broke.mean()


def test_forecast_applies_a_method_and_the_view_scores_it(simulated_db):
    db = simulated_db
    trained = flarecat.train(db=db, method="pruned-balanced", features="list", where=EARLY)
    made = flarecat.forecast(db=db).set_index("flare_id")
    flares = flarecat.sql(f"select * from flares where not {EARLY}", db=db).set_index("flare_id")
    flares, loaded = flares.loc[made.index], flarecat.load_model(db=db)
    assert list(made["probability"]) == pytest.approx(list(loaded.predict_proba(flares)[:, 1]))
    assert list(made["warning"]) == list(loaded.predict(flares) == 1)
    assert made["probability"].sum() == pytest.approx(flares["caused_spe"].sum(), rel=0.6)
    [score] = flarecat.sql("select * from forecast_verification", db=db).to_dict("records")
    assert score["tp"] == (made["warning"] & made["outcome"]).sum() > 0

    twin = made.iloc[made["probability"].argmax()]
    times = {"peak": twin["peak_time"], "true_scale": True}
    typed = flarecat.typed_flare(twin["goes_class"], twin["start_time"], **times)
    with pytest.raises(UsageError, match="needs the flare's duration_min"):
        flarecat.forecast(db=db, model=trained, flare=typed)
    typed |= {"end_time": twin["end_time"], "peak_flux_wm2": twin["peak_flux_wm2"]}
    again = flarecat.forecast(db=db, flare=typed)
    assert again["probability"].item() == pytest.approx(twin["probability"])
    assert flarecat.status(db=db).problems == []


def test_a_plain_forecast_keeps_to_a_model_that_suits_every_flare(trained_db):
    db = trained_db
    extra = flarecat.sql("select flare_id, ln(peak_flux_wm2) as mine from flares", db=db)
    others = [
        {"target": "s2"},
        {"features": "thermal"},
        {"features": "list", "extra": extra},
        {"rows": machines(300, 0), "label": "state"},
        {"features": "list", "method": Mine()},
    ]
    for options in others:
        flarecat.train(db=db, **{"method": "logistic", "features": None} | options)
    assert set(flarecat.forecast(db=db, **YEAR)["model_id"]) == {1}

    with pytest.raises(UsageError, match="your own mine; give them with --extra"):
        flarecat.forecast(db=db, model=4, **YEAR)
    assert len(flarecat.forecast(db=db, model=4, extra=extra[1:], **YEAR)) > 100
    storms = flarecat.forecast(db=db, model=2, **YEAR)
    assert set(storms["target"]) == {"s2"}
    with pytest.raises(UsageError, match="does not forecast spe, only s2"):
        flarecat.forecast(db=db, model=2, target="spe")


def test_a_users_own_class_needs_their_trust(cli):
    rows, name = machines(300, 0), f"{Mine.__module__}.Mine"
    trained = flarecat.train(rows=rows, label="state", method=Mine())
    with store.writing() as session:
        session.execute("update models set needs = null")
    with pytest.raises(FlarecatError, match=f"holds '{name}'"):
        flarecat.load_model()
    for trust in (Mine, [Mine], name):
        assert np.array_equal(flarecat.load_model(trust=trust).predict(rows), trained.predict(rows))
    query = ["forecast", "--query", "select 'acme' as maker, 1.5 as load"]
    assert (cli(*query).exit_code, cli(*query, "--trust", name).exit_code) == (1, 0)


def test_what_could_not_be_loaded_is_not_stored():
    class Local(LogisticRegression):
        pass

    for method in (Local(), make_pipeline(FunctionTransformer(lambda x: x), LogisticRegression())):
        with pytest.raises(FlarecatError, match="was not stored"):
            flarecat.train(rows=machines(300, 0), label="state", method=method)
    assert not store.exists()


@pytest.mark.parametrize("function", [os.getcwd, resolve_methods, np.load])
def test_a_stored_function_off_the_list_is_refused(function):
    text = base64.b64encode(skops.io.dumps(FunctionTransformer(function))).decode()
    with pytest.raises(FlarecatError, match=f"{function.__name__}', which loading would import"):
        from_text(text)


@pytest.mark.parametrize("text", [None, "", "no base64!", base64.b64encode(b"no zip").decode()])
def test_damaged_bytes_are_one_clear_error(text):
    with pytest.raises(FlarecatError, match="cannot be loaded"):
        from_text(text)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "forecaster", "features": "list"}, "--features goes with another --method"),
        ({"method": "paper"}, "one method"),
        ({"target": "s9"}, "no target"),
        ({"label": "x"}, "goes with --query"),
    ],
)
def test_wrong_options_are_refused(options, words):
    with pytest.raises(UsageError, match=words):
        flarecat.train(**options)


def test_a_downgrade_drops_the_models_that_the_older_schema_cannot_hold(simulated_db):
    flarecat.train(db=simulated_db, method="logistic", features="list", where=EARLY)
    flarecat.train(db=simulated_db, method="logistic", rows=machines(300, 0), label="state")
    flarecat.forecast(db=simulated_db, **YEAR)
    alembic(simulated_db, "downgrade", "0006")
    with pytest.raises(FlarecatError, match="no model yet"):
        flarecat.load_model(db=simulated_db)
    assert flarecat.status(db=simulated_db).problems == []


def test_a_cell_that_says_none_is_no_header():
    rows = pd.DataFrame({"plan": ["None", "gold"] * 50, "age": range(100)})
    rows.to_csv("new.csv", index=False)
    flarecat.train(rows=rows.assign(left=rows["age"] % 10 == 0), label="left", method="logistic")
    from_file, from_frame = (flarecat.forecast(rows=each) for each in ("new.csv", rows))
    assert list(from_file["probability"]) == list(from_frame["probability"])
