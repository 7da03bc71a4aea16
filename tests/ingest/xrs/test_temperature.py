import numpy as np
import pytest
from astropy.io import fits
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import readsav

from flarecat_catalog.compiling import CompiledWhenBusy
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.series.xrays.curve import make_curve
from flarecat_ingest.series.xrays.readers import read_light_curves
from flarecat_ingest.series.xrays.response import read_response
from flarecat_ingest.series.xrays.survey import survey
from flarecat_ingest.series.xrays.temperature import survey_backgrounds, temperature_em
from tests.ingest.xrs import made

LOOP = CompiledWhenBusy(survey, steps=0)


def invert(response, short, long, satellite=16, **extra):
    curve = make_curve(satellite, "made", 1 + np.arange(len(short)), short, long, **extra)
    return temperature_em(curve, response.table_for(curve))


@given(st.lists(st.tuples(st.floats(1.01, 60), st.floats(1e-3, 100)), min_size=1))
def test_any_plasma_is_recovered_from_its_fluxes(response, plasmas):
    temperature, em = np.array(plasmas).T
    found = invert(response, *made.fluxes_of(temperature, em))
    np.testing.assert_allclose(found, [temperature, em], rtol=2e-3)


def test_each_sample_uses_the_row_of_its_own_detectors(response):
    short, long = made.fluxes_of(np.full(4, 15.0), 1.0)
    short[[1, 3]] *= made.SECOND_DETECTOR_GAIN
    assert invert(response, short, long, detectors=[0, 1, 2, 3])[0] == pytest.approx(15, rel=2e-3)


@given(st.integers(0, 1000), st.integers(1, 130))
def test_the_survey_agrees_with_one_background_at_a_time(response, seed, count):
    rng = np.random.default_rng(seed)
    fluxes = made.fluxes_of(rng.uniform(1.5, 60, 30), rng.uniform(0.5, 1, 30))
    curve = make_curve(16, "made", 1 + np.arange(30), *fluxes, detectors=rng.integers(4, size=30))
    backgrounds = rng.uniform(0, 0.3, (count, 2)) * np.min(fluxes, axis=1)
    table = response.table_for(curve)
    surveyed = survey_backgrounds(curve, table, backgrounds, 10).T
    given = curve.short, curve.long, curve.detectors, table, backgrounds, 10.0
    for run in LOOP.compiled, lambda *given: LOOP(*given, steps=0):
        np.testing.assert_array_equal(run(*given).T, surveyed)
    for found, background in zip(surveyed, backgrounds, strict=True):
        t, em = temperature_em(curve, table, *background)
        peaks = t[t > 10].max(initial=0), em[t > 10].max(initial=0)
        assert tuple(found[2:]) == ((np.diff(em) > 0).sum(), *peaks)
        if not np.isnan(t).any():
            assert tuple(found[:2]) == (t.min(), (np.diff(t) > 0).sum())


def test_a_ratio_outside_the_table_is_no_measurement(response):
    assert np.isnan(invert(response, [1e-15, 1e-5, np.nan], [1e-6, 1e-6, 1e-6])).all()


def test_a_satellite_that_the_response_lacks_is_named(response):
    with pytest.raises(FlarecatError, match="no GOES-21"):
        invert(response, [1e-7], [1e-6], satellite=21)


def test_a_response_that_cannot_be_inverted_is_refused(response_file, tmp_path):
    with fits.open(response_file) as hdus:
        hdus[1].data["FSHORT_COR"][0, 50] = 0
        hdus.writeto(tmp_path / "bad.fits")
    with pytest.raises(FlarecatError, match=r"bad\.fits.*GOES-7 does not rise"):
        read_response(tmp_path / "bad.fits")


@pytest.mark.parametrize("satellite", [15, 16])
def test_within_one_percent_of_idl(shared_data, real_response, satellite):
    [path] = (shared_data / "samples/xrs").glob(f"*_g{satellite}_d20170910_*")
    [curve] = read_light_curves(path)
    idl = readsav(shared_data / f"reference/goes_{satellite}_test_chianti_tem_idl.sav")
    compared = (np.arange(len(curve)) >= 500) & (curve.faults == 0)
    found = temperature_em(curve, real_response.table_for(curve))
    assert compared.sum() > 3000
    for ours, name in zip(found, ("temperature", "emissions_measure"), strict=True):
        np.testing.assert_allclose(ours[compared], idl[name][compared], rtol=0.01)


def test_every_row_of_the_real_response_inverts_its_own_fluxes(shared_data, real_response):
    rows = fits.getdata(next(shared_data.glob("mirror/sohoftp*/**/*.fits")))
    assert sorted(real_response.tables) == list(range(1, 20))
    for row in rows:
        # The rows of GOES-1 to 7 go with the fluxes as recorded, which readers divide by these.
        factors = (0.85, 0.7) if row["SAT"] <= 7 else (1, 1)
        fluxes = (
            np.array([row["FSHORT_COR"], row["FLONG_COR"]])[:, 20:90] * 1e-6 / np.c_[list(factors)]
        )
        pair = row["A_PRIM"] - 1 + 2 * (row["B_PRIM"] - 1)
        temperature, em = invert(real_response, *fluxes, row["SAT"], detectors=pair)
        np.testing.assert_allclose(temperature, row["TEMP_MK"][20:90], rtol=1e-4)
        np.testing.assert_allclose(em, 1, rtol=1e-4)
