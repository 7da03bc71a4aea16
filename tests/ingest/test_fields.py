from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flarecat_catalog import positions, scale
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.reading import fields
from flarecat_ingest.reading.times import TimeReader

MOMENT = datetime(2017, 9, 16, 11, 53)


@pytest.mark.parametrize(
    "text",
    [
        "2017-09-16 11:53",
        "2017-09-16T13:53:00+02:00",
        "2017/09/16 11:53:00",
        "16-Sep-17 11:53",
        "Sep 16, 2017 11:53 AM UTC",
        "16 September 2017 11:53 UT",
        "16.09.2017 11:53",
        "9/16/2017 11:53 AM",
        "201709161153",
        "1505562780",
        "1505562780000",
        "42994.495138889",
        "2017-09-16 11:52:59.9997",
    ],
)
def test_spellings_of_a_time(text):
    assert TimeReader([text])(text) == MOMENT


@given(
    st.lists(st.datetimes(datetime(1975, 1, 1), datetime(2025, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d"]),
)
def test_day_and_month_are_never_swapped_silently(moments, pattern):
    texts = [moment.strftime(f"{pattern} %H:%M") for moment in moments]
    try:
        read = list(map(TimeReader(texts), texts))
    except FlarecatError as error:
        assert "--date-order" in str(error)
    else:
        assert read == [moment.replace(second=0, microsecond=0) for moment in moments]


@pytest.mark.parametrize("text", ["11:53", "2017-09-16 11:53 EST", "0021-12-16 03:54", "soon"])
def test_what_is_not_a_utc_time_is_refused(text):
    with pytest.raises(ValueError, match="not a date"):
        TimeReader()(text)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["24,000", "12.5"], [24000, 12.5]),
        (["24.000", "12,5"], [24000, 12.5]),
        (["1,234", "1,5E-03"], [1.234, 0.0015]),
        (["1 234,5", "\u22123"], [1234.5, -3]),
        (["-9999", "inf"], [None, None]),
    ],
)
def test_the_decimal_mark_is_settled_by_all_the_numbers(cells, values):
    assert list(map(fields.NumberReader(cells, default_mark=None), cells)) == values


def test_an_ambiguous_number_is_not_guessed():
    with pytest.raises(FlarecatError, match=r"24000 or 24\.000"):
        fields.NumberReader(["24,000"], default_mark=None)("24,000")


@given(st.sampled_from("ABCMX"), st.integers(10, 99))
def test_a_class_survives_the_trip_through_its_flux(letter, tenths):
    name = f"{letter}{tenths / 10}"
    assert scale.goes_class(fields.flare_class(name.lower())[1]) == name


def test_classes_are_truncated():
    assert [scale.goes_class(flux) for flux in (4.762e-6, 0.7e-5 / 0.7, 9.3e-4 / 0.7)] == [
        "C4.7",
        "M1.0",
        "X13.2",
    ]


@pytest.mark.parametrize(
    ("text", "year", "number"),
    [("9393", 2001, 9393), ("9997", 2002, 9997), ("17", 2002, 10017), ("0", 2021, None)],
)
def test_region_numbers(text, year, number):
    assert fields.region(year, text) == number


@pytest.mark.parametrize("month", range(1, 13))
def test_arcseconds_agree_with_sunpy(month):
    from astropy import units
    from sunpy.coordinates import HeliographicStonyhurst, Helioprojective, get_earth

    time = datetime(1976 + 4 * month, month, 9)
    x, y = 135 * (month - 6), 50 * (7 - month) + 100
    seen = Helioprojective(
        x * units.arcsec, y * units.arcsec, obstime=time, observer=get_earth(time)
    )
    expected = seen.transform_to(HeliographicStonyhurst(obstime=time))
    assert positions.from_arcsec(x, y, time) == pytest.approx(
        (expected.lat.degree, expected.lon.degree), abs=0.1
    )
