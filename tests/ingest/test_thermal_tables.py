"""Any table with a flare's time and a temperature or an emission measure."""

import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flarecat
from flarecat_catalog.errors import FlarecatError
from flarecat_ingest.importing.lists import read_list
from flarecat_ingest.kinds.thermal.units import EMISSION_MEASURE, TEMPERATURE, possible_units
from flarecat_ingest.lists.options import ListOptions
from tests.lists import column, rows

STARTS = ["2003-10-28 09:51", "2011-08-09 07:48", "2012-05-17 01:25"]
PEAKS = ["2003-10-28 11:10", "2011-08-09 08:05", "2012-05-17 01:47"]
TMAX, EMMAX = [30.0, 25.0, 12.5], [40.0, 20.0, 2.5]
LISTED = "select start_time, peak_time, end_time, goes_class, in_population from flares order by 1"
ADOPTED = "select tmax_mk from flares where tmax_mk is not null order by start_time"


def table(header, *columns, name="t.csv"):
    lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    Path(name).write_text("\n".join([header, *lines, ""]))
    return Path(name)


def read(header, *columns, **options):
    return read_list(table(header, *columns), ListOptions(**options)).parsed


def scaled(values, factor, *, log=False):
    return [math.log10(value * factor) if log else value * factor for value in values]


@pytest.mark.parametrize(
    ("heading", "factor", "log"),
    [
        ("Tmax", 1, False),
        ("t_max", 1, False),
        ("T_peak", 1, False),
        ("Tpeak", 1e6, False),
        ("T_max [K]", 1e6, False),
        ("peak_temperature", 1e6, False),
        ("Max Temp (MK)", 1, False),
        ("T (10^6 K)", 1, False),
        ("Tmax (10⁷ K)", 0.1, False),
        ("kT_keV", 1 / 11.6045, False),
        ("logT", 1e6, True),
        ("log10(T)", 1e6, True),
        ("log Tmax [MK]", 1, True),
    ],
)
def test_temperatures_in_any_spelling(heading, factor, log):
    parsed = read(f"start,{heading}", STARTS, scaled(TMAX, factor, log=log))
    assert [each.tmax_mk for each in parsed.records] == pytest.approx(TMAX)
    assert [each.peak_time for each in parsed.records] == [None] * 3


@pytest.mark.parametrize(
    ("heading", "factor", "log"),
    [
        ("EM", 1e49, False),
        ("EM [cm^-3]", 1e49, False),
        ("emission_measure (m-3)", 1e55, False),
        ("EMmax (1e49 cm^-3)", 1, False),
        ("EM (10⁴⁸ cm⁻³)", 10, False),
        ("em_peak_1e48", 10, False),
        ("EM49", 1, False),
        ("log EM", 1e49, True),
        ("log10 EM [cm-3]", 1e49, True),
    ],
)
def test_emission_measures_in_any_spelling(heading, factor, log):
    parsed = read(f"peak,{heading}", PEAKS, scaled(EMMAX, factor, log=log))
    assert [each.emmax_1e49 for each in parsed.records] == pytest.approx(EMMAX)


@pytest.mark.parametrize(
    ("heading", "values", "message", "ours", "meant"),
    [
        ("EMmax", [4, 2, 0.25], "1e49 cm\\^-3 or 1e48", "emmax_1e48", 0.4),
        ("EM [cm^-3]", [4, 2, 0.25], "no flare's", None, None),
        ("Tmax", [7, 7.3, 7.1], "MK or log10 of K", "log_tmax", 10),
        ("Tmax", [2.5, 2.1, 3], "MK or keV", "tmax_mk", 2.5),
        ("Tmax [K]", TMAX, "no flare's", None, None),
        ("temperature", [5800, 6000, 5000], "no flare's", None, None),
    ],
)
def test_a_unit_that_the_file_leaves_open_is_asked_for(heading, values, message, ours, meant):
    with pytest.raises(FlarecatError, match=f"{message}.*--map"):
        read(f"start,{heading}", STARTS, values)
    if ours:
        first = read(f"start,{heading}", STARTS, values, columns={heading: ours}).records[0]
        assert (first.tmax_mk or first.emmax_1e49) == pytest.approx(meant)


@settings(max_examples=60)
@given(
    st.lists(st.floats(4, 40), min_size=1, max_size=12), st.sampled_from([1, 1e6]), st.booleans()
)
def test_values_alone_never_give_a_wrong_unit(truth, factor, log):
    for quantity, given_in in (TEMPERATURE, factor), (EMISSION_MEASURE, 1e49 if log else factor):
        values = scaled(truth, given_in, log=log and given_in > 1)
        if len(units := possible_units(quantity, [""], values)) == 1:
            assert list(map(units[0].convert, values)) == pytest.approx(truth)


def test_an_absurd_value_is_left_out_with_a_note():
    times = [f"2012-05-{day} 01:25" for day in range(10, 17)]
    parsed = read("start,Tmax [MK]", times, [12, 13, 100, 0, 14, 15, 16])
    assert [each.tmax_mk for each in parsed.records] == [12, 13, None, None, 14, 15, 16]
    assert "no flare has that value" in parsed.records[2].note


def test_times_named_like_temperatures_stay_times():
    parsed = read("start,t_max,class", STARTS, ["1110", "0805", "0147"], ["X1.0"] * 3)
    assert [str(each.peak_time)[:16] for each in parsed.records] == PEAKS
    parsed = read("start,class,t_max (min),T", STARTS, ["X1.0"] * 3, [79, 17, 22], [12, 13, 14])
    assert [each.tmax_mk for each in parsed.records] == [None] * 3


def test_the_samples_of_a_curve_are_refused():
    with pytest.raises(FlarecatError, match="one row for each flare"):
        read("time,temperature", [f"2012-05-17 01:3{n}" for n in range(6)], range(10, 16))


@pytest.mark.parametrize("naming", ["start", "peak", "flare_id", "time", "Time (UT)"])
def test_rows_join_the_listed_flares_and_change_nothing_else(known, naming):
    ids = f"select flare_id from flares where start_time in {tuple(STARTS)} order by start_time"
    names = {"start": STARTS, "time": STARTS, "flare_id": column(known, ids)}.get(naming, PEAKS)
    before = rows(known, LISTED), rows(known, "select * from coverage order by 1, 2, 3, 4")
    flarecat.import_files(table(f"{naming},Tmax", names, TMAX), db=known, complete=True)
    assert column(known, ADOPTED) == TMAX
    assert before == (
        rows(known, LISTED),
        rows(known, "select * from coverage order by 1, 2, 3, 4"),
    )
    measured = (
        "select duration_min, net_long_flux_wm2 from thermal_measurements order by start_time"
    )
    assert rows(known, measured) == [(93, None), (20, None), (49, None)]
    assert not [each for each in flarecat.status(db=known).problems if "stale" not in each]


def test_rows_that_match_no_flare_are_reported(known):
    path = table("peak,class,Tmax", [PEAKS[0], "2005-05-05 05:05"], ["X17", "M1.0"], [30, 12])
    before = rows(known, LISTED)
    [imported] = flarecat.import_files(path, db=known)
    assert "rows that match no flare, and are not used: 1, first line 3" in str(imported)
    assert "complete list" not in str(imported)
    assert (rows(known, LISTED), column(known, ADOPTED)) == (before, [30])


def test_the_satellite_is_the_rows_or_the_flares_or_the_primary_one(known):
    flarecat.import_files(
        table("start,class", ["1999-01-01 10:00"], ["M1.0"], name="f.csv"), db=known
    )
    times = ["1999-01-01 10:00", *STARTS[1:]]
    flarecat.import_files(table("start,sat,Tmax", times, ["", "G14", ""], TMAX), db=known)
    assert column(known, "select satellite from thermal_measurements order by start_time") == [
        8,
        14,
        15,
    ]


def test_a_selective_list_only_fills_gaps_and_a_correction_wins(known):
    flarecat.import_files(table("start,Tmax", STARTS, TMAX, name="a.csv"), db=known)
    flarecat.import_files(
        table("start,Tmax", STARTS[:1], [20], name="b.csv"), db=known, complete=True
    )
    flarecat.import_files(
        table("start,Tmax", STARTS[2:], [9], name="c.csv"), db=known, override=True
    )
    adopted = "select tmax_mk, thermal_selective from flares where tmax_mk > 0 order by start_time"
    assert rows(known, adopted) == [(20, False), (25, True), (9, False)]


def test_the_real_table_is_read_whole(shared_data):
    path = shared_data / "samples/flares/peak_temperatures_1997_2016.csv"
    records = read_list(path).parsed.records
    assert len(records) == 16_598
    assert (records[0].tmax_mk, records[0].emmax_1e49, records[0].satellite) == (11.16, 0.161, 8)


def test_decimal_commas():
    Path("t.csv").write_text("peak;Tmax;log EM\n2012-05-17 01:47;12,5;49,301\n")
    [record] = read_list(Path("t.csv")).parsed.records
    assert (record.tmax_mk, record.emmax_1e49) == pytest.approx((12.5, 2), rel=1e-3)


@pytest.mark.parametrize("unknown", [-999, -1, 0])
def test_many_unknown_values_leave_it_a_temperature(unknown):
    parsed = read("peak,Tmax,EM49", PEAKS, [30, unknown, 12.5], EMMAX)
    assert [each.tmax_mk for each in parsed.records] == [30, None, 12.5]


@pytest.mark.parametrize("mark", [" ± ", "±", "+/-"])
def test_values_with_their_errors(mark):
    tmax = [f"{value}{mark}0.4" for value in TMAX]
    emmax = [f"40e49{mark}1e48", f"20e49{mark}1e48", f"2.5{mark}0.1e49"]
    parsed = read("peak,Tmax,EM [cm^-3]", PEAKS, tmax, emmax)
    assert [each.tmax_mk for each in parsed.records] == TMAX
    assert [each.emmax_1e49 for each in parsed.records] == [40, 20, None]


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("Event", [f"SOL{peak.replace(' ', 'T')}" for peak in PEAKS]),
        ("SOL ID", [f"SOL{peak.replace(' ', 'T')}:00L189C079" for peak in PEAKS]),
        ("time", ["2003-10-28 11:02", "2011-08-09 07:57", "2012-05-17 01:38"]),
        ("Tmax_time", ["2003-10-28 11:02", "2011-08-09 07:57", "2012-05-17 01:38"]),
    ],
)
def test_any_moment_of_a_flare_names_it(known, heading, times):
    flarecat.import_files(table(f"{heading},Tmax", times, TMAX), db=known, complete=True)
    assert column(known, ADOPTED) == TMAX


def test_a_stray_time_within_a_flare_does_not_name_it(known):
    times = ["2003-10-28 10:30", "2011-08-09 12:00", "2012-05-17 05:00"]
    flarecat.import_files(table("time,Tmax", times, TMAX), db=known, complete=True)
    assert column(known, ADOPTED) == []
