import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flarecat_analysis.features.flare_values import given_flares
from flarecat_analysis.features.forecaster import forecaster_inputs
from flarecat_analysis.features.history import History
from flarecat_analysis.features.stretches import Stretches

EPOCH = pd.Timestamp("2012-03-01")


def flare(hour, flux=2e-5, region=None, **values):
    start = EPOCH + pd.Timedelta(hours=hour)
    return {
        "start_time": start,
        "peak_time": start + pd.Timedelta(minutes=9),
        "end_time": start + pd.Timedelta(minutes=108),
        "peak_flux_wm2": flux,
        "active_region": region,
        "in_population": True,
    } | values


def inputs_of(*flares, watched=((-1e6, 1e6),)):
    """`watched` has the first and last hour of each stretch in which a list was watching."""
    frame = given_flares(pd.DataFrame(flares))
    times = [[EPOCH + pd.Timedelta(hours=hour) for hour in stretch] for stretch in watched]
    stretches = pd.DataFrame(times, columns=["start_time", "end_time"])
    return forecaster_inputs(frame, History(frame, Stretches.of(stretches)))


def test_a_flares_own_values_are_logarithms():
    row = inputs_of(flare(0, 1e-4, fluence_jm2=0.1, longitude_deg=40, tmax_mk=10)).iloc[0]
    own = row[["flux", "rise", "decay", "fluence", "temperature", "longitude"]]
    assert list(own) == pytest.approx([-4, 1, 2, -1, 1, 40])


def test_optical_times_misprinted_fluences_and_absurd_temperatures_are_unknown():
    optical, misprint, running = inputs_of(
        flare(-24 * 365 * 16),
        flare(0, fluence_jm2=8.23, tmax_mk=100),
        flare(9, end_time=None),
    ).to_dict("records")
    assert np.isnan([optical["rise"], optical["decay"]]).all()
    assert np.isnan([misprint["fluence"], misprint["temperature"]]).all()
    assert running["rise"] == 1 and np.isnan(running["decay"])


flares = st.lists(
    st.builds(
        flare,
        st.integers(0, 200),
        st.sampled_from([3e-6, 9.9e-6, 1e-5, 4.2e-5, 3e-4]),
        st.sampled_from([None, 11429, 11430]),
        longitude_deg=st.sampled_from([None, -60, 10]),
    ),
    min_size=1,
    max_size=25,
)


@settings(max_examples=25)
@given(flares)
def test_activity_sums_the_large_flares_that_ended_in_the_last_three_days(flares):
    for this, row in zip(flares, inputs_of(*flares).itertuples(), strict=True):
        since = this["start_time"] - pd.Timedelta(days=3)
        large = [
            other
            for other in flares
            if since <= other["end_time"] < this["start_time"] and other["peak_flux_wm2"] >= 1e-5
        ]
        same = [other for other in large if other["active_region"] == this["active_region"]]
        sun, region = (
            np.log10(1 + sum(other["peak_flux_wm2"] for other in each) / 1e-5)
            for each in (large, same)
        )
        if large and this["active_region"] is None:
            region = np.nan
        assert [row.sun_activity, row.region_activity] == pytest.approx([sun, region], nan_ok=True)


@settings(max_examples=25)
@given(flares)
def test_later_flares_and_row_order_change_nothing(flares):
    whole = inputs_of(*flares)
    so_far = [each for each in flares[1:] if each["start_time"] < flares[0]["start_time"]]
    pd.testing.assert_series_equal(
        inputs_of(*so_far[::-1], flares[0]).iloc[-1], whole.iloc[0], check_names=False
    )


def test_a_flare_that_only_a_selective_list_has_is_no_history():
    chosen = flare(0, 1e-3, region=11429, longitude_deg=40, in_population=False)
    later = flare(5, region=11429)
    pd.testing.assert_series_equal(
        inputs_of(chosen, later).iloc[1], inputs_of(later).iloc[0], check_names=False
    )


def test_a_region_locates_a_flare_for_one_passage_of_the_disc():
    located = flare(-1.8, region=11429, longitude_deg=-20)
    later = [flare(24 * days, region=11429) for days in (2, 10, 27)]
    longitudes = inputs_of(located, *later, flare(5, region=11430), flare(6))["longitude"]
    expected = [-20, -20 + 2 * 13.2, 90, np.nan, np.nan, np.nan]
    assert list(longitudes) == pytest.approx(expected, nan_ok=True)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 150)), max_size=5))
def test_activity_is_unknown_after_hours_that_no_list_watched(starts_and_lengths):
    watched = [(start, start + length) for start, length in starts_and_lengths]
    hours = {hour for start, end in watched for hour in range(start, end)}
    starts = range(0, 400, 20)
    inputs = inputs_of(*(flare(hour, 3e-6) for hour in starts), watched=watched)
    expected = [len(set(range(start - 72, start)) - hours) > 12 for start in starts]
    for name in ("sun_activity", "region_activity"):
        assert list(inputs[name].isna()) == expected
