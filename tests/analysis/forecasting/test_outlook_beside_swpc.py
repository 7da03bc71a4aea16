"""An outlook is given with SWPC's forecast, where the catalogue has one."""

import flarecat
from tests.lists import change


def test_swpcs_forecast_is_that_of_the_day_and_none_from_later(trained_db, cli):
    change(
        trained_db,
        "insert into daily_forecast_records (record_id, file_id, line, row_hash, raw, start_time, "
        "day_1_probability) values (1, 1, 1, 1, '', '2007-01-01', 0.25), "
        "(2, 1, 2, 2, '', '2007-01-02', 0.5)",
    )
    days = flarecat.outlook(db=trained_db, since="2007-01-01", until="2007-01-03")
    assert list(days["swpc_probability"].fillna(0)) == [0, 0.25, 0.5]
    said = {
        time: cli("outlook", "--db", trained_db, "--as-of", time).stdout
        for time in ("2007-01-01T12:00", "2007-01-02T21:59", "2007-01-02T22:00")
    }
    assert "SWPC" not in said["2007-01-01T12:00"]
    assert "UTC day 2007-01-02 is 25%" in said["2007-01-02T21:59"]
    assert "UTC day 2007-01-03 is 50%" in said["2007-01-02T22:00"]
