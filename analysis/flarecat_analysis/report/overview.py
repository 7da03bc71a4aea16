"""What the report reads about the catalogue as a whole."""

from functools import cached_property

import pandas as pd

from flarecat_catalog.store import Session

_MONTH = "cast(extract(year from start_time) * 12 + extract(month from start_time) - 1 as integer)"

_COVERAGE = f"""
    select kind, source, {_MONTH} as month, count(*) as flares
    from (
        select distinct 1 as place, 'Flares' as kind, source, flare_id
        from flare_history where superseded_at is null
        union all
        select 2, 'Positions', position_source, flare_id
        from adopted_flares where position_source is not null
        union all
        select 3, 'Tmax, EMmax', origin, flare_id from thermal_measurements where failure is null
        union all
        select 4, 'Labels', label_list, flare_id from flare_labels
    ) given
    join adopted_flares using (flare_id)
    group by place, 1, 2, 3
    order by place, 3, 4 desc
"""


class Overview:
    """An open catalogue. Months are counted from January of the year 0."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.simulated = session.value("select simulated from catalog_info")

    @cached_property
    def months(self) -> pd.DataFrame:
        """Counts for every month that has a flare."""
        return self.session.frame(
            f"""select {_MONTH} as month, count(*) as flares, count(caused_spe) as labelled,
                count(*) filter (where caused_spe) as spe_flares,
                count(*) filter (where peak_flux_wm2 >= 1e-5) as large_flares,
                max(solar_cycle) as solar_cycle
            from adopted_flares group by 1 order by 1"""
        ).set_index("month")

    @cached_property
    def positions(self) -> pd.DataFrame:
        return self.session.frame(
            """select latitude_deg, longitude_deg, coalesce(caused_spe, false) as caused_spe,
                count(*) as flares
            from adopted_flares where latitude_deg is not null and longitude_deg is not null
            group by 1, 2, 3 order by 1, 2, 3"""
        )

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """For how many of a month's flares each source gives each kind of value."""
        return self.session.frame(_COVERAGE)
