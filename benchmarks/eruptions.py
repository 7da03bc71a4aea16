"""How good the links from CMEs and bursts to flares are, and how DONKI compares with CDAW."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import flarecat
from benchmarks.measuring import DATA, print_row
from flarecat_ingest.kinds.bursts.linking import link_bursts
from flarecat_ingest.kinds.cmes.linking import link_cmes
from flarecat_ingest.kinds.eruptions.candidates import Candidates
from flarecat_ingest.kinds.eruptions.sky import raised_for_large_flares, with_sky_values

POSITIONS = DATA / "samples/flares/hek_positions_2003_2021.csv"
LATER_CMES = DATA / "samples/cme/cdaw_user_table_2019_2021.csv"
DONKI = DATA / "samples/cme/donki_cme_analysis_2010_2021.json"
SPANISH = {"Fecha": "date", "Hora": "time", "Ancho": "width_deg", "Rapidez": "speed_kms"}
# Long enough to part an eruption from its flare, short enough to keep the Sun as active.
SHIFTS = pd.to_timedelta([-19, -10, 10, 19], unit="h")


def real_catalogue(db: Path) -> None:
    flarecat.ingest(db=db, mirror=DATA / "mirror")
    flarecat.import_files(POSITIONS, db=db)
    flarecat.import_files(LATER_CMES, db=db, columns=SPANISH)


def against_srag(db: Path) -> pd.DataFrame:
    """The parents for which SRAG names a CME of CDAW's, and whether ours is the same one."""
    srag = pd.read_csv(next((DATA / "mirror").rglob("SRAG_SEP_List.csv")))
    times = {"P10_StartDT": "start_time", "CDAW CME First Look Time": "named"}
    named = srag[list(times)].apply(pd.to_datetime, format="mixed", errors="coerce")
    parents = flarecat.sql(
        """
        select e.start_time, f.peak_time, f.reported_class, x.cme_first_seen_time
        from proton_events e join flares f using (flare_id)
        left join flare_eruptions x using (flare_id)
        where e.start_time < (select max(first_seen_time) from cmes)
        """,
        db=db,
    ).merge(named.rename(columns=times).dropna().drop_duplicates())
    apart = (parents["cme_first_seen_time"] - parents["named"]).abs()
    return parents.assign(agrees=apart <= pd.Timedelta("2min"))


def chance_links(db: Path) -> pd.DataFrame:
    """By class, the share of watched flares with a link: as listed, and with the times shifted."""
    flares = flarecat.sql("select * from flares order by start_time", db=db)
    candidates = Candidates.of(flares)
    shocks = candidates.flare_id[flares["type_ii"].fillna(False)]
    cmes = flarecat.sql("select *, first_seen_time as start_time from cmes", db=db)
    bursts = flarecat.sql("select * from radio_bursts", db=db)
    kinds = {
        "has_cme": (cmes, lambda rows: link_cmes(rows, candidates, shocks)[0]),
        "type_ii": (bursts.query("burst_type == 'II'"), lambda rows: link_bursts(rows, candidates)),
        "type_iv": (bursts.query("burst_type == 'IV'"), lambda rows: link_bursts(rows, candidates)),
    }
    shares = {}
    for name, (rows, link) in kinds.items():
        shifted = (link(rows.assign(start_time=rows["start_time"] + shift)) for shift in SHIFTS)
        by_chance = np.mean([flares.index.isin(parents) for parents in shifted], axis=0)
        both = pd.DataFrame({"listed": flares[name].astype(float), "shifted": by_chance}).dropna()
        shares[name] = both.groupby(flares["goes_class"].str[0]).mean().loc[["C", "M", "X"]]
    return pd.concat(shares, axis=1)


def donki_against_cdaw(db: Path) -> tuple[pd.DataFrame, pd.Series]:
    """DONKI's converted values over CDAW's; and by year, the share of flares' CMEs that it has."""
    # These are CDAW's values, but in a user's table, which would rank below DONKI.
    flarecat.import_files(LATER_CMES, db=db, columns=SPANISH, complete=True, override=True)
    flarecat.import_files(DONKI, db=db)
    both = flarecat.sql(
        """
        select c.*, coalesce(f.peak_flux_wm2 >= 1e-5, false) as large
        from cmes c left join flares f using (flare_id)
        where source not like '%donki%' and speed_3d_kms is not null and speed_kms is not null
        """,
        db=db,
    )
    names = ["speed_kms", "width_deg"]
    converted = with_sky_values(both.assign(speed_kms=np.nan, width_deg=np.nan))
    ratios = raised_for_large_flares(converted, both["large"].to_numpy())[names] / both[names]
    found = flarecat.sql(
        """
        select extract(year from first_seen_time) as year,
            avg(cast(sources like '%donki%' as integer)) as share
        from cmes join flare_eruptions using (cme_id)
        where source not like '%donki%' and first_seen_time > '2010-04-01' group by 1 order by 1
        """,
        db=db,
    )
    return ratios.assign(large=both["large"]), found.set_index("year")["share"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "catalogue")
        real_catalogue(db)
        parents, shares = against_srag(db), chance_links(db)
        ratios, found = donki_against_cdaw(db)
    print(f"{parents['agrees'].sum()} of {len(parents)} parents have SRAG's CME. The others:")
    print(parents[~parents["agrees"]].to_string(index=False), end="\n\n")
    print_row(["class", *(" ".join(names) for names in shares)], heading=True)
    for letter, row in shares.iterrows():
        print_row([letter, *(f"{share:.1%}" for share in row)])
    print()
    print_row(["DONKI over CDAW", "CMEs", "median", "middle half"], heading=True)
    for name, values in (
        ("speed", ratios["speed_kms"]),
        ("width", ratios["width_deg"]),
        ("speed, of M and X flares", ratios["speed_kms"][ratios["large"]]),
        ("width, of M and X flares", ratios["width_deg"][ratios["large"]]),
    ):
        low, median, high = values.quantile([0.25, 0.5, 0.75])
        print_row([name, f"{len(values):,}", f"{median:.2f}", f"{low:.2f} to {high:.2f}"])
    print(f"\nShare of flares' CMEs that DONKI lists:\n{found.round(2).to_string()}")


if __name__ == "__main__":
    main()
