"""A simulated Sun in the publishers' formats."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flarecat_catalog import positions, scale
from flarecat_ingest.fetching.download import Downloader, mirror_path
from flarecat_ingest.kinds.eruptions.sky import HALO_DEG
from flarecat_ingest.simulation.protons import simulate_flux
from flarecat_ingest.sources import cdaw, ncei, ngdc, protons, srag, swpc_events


def write_mirror(flares: pd.DataFrame, folder: Path) -> None:
    """NGDC's yearly reports, NCEI's for the last years, and the lists of events and eruptions.

    The bursts are one long copy of SWPC's feed, which spares thousands of daily reports.
    """
    years = flares["start"].dt.year
    for part in ngdc.parts(Downloader(folder)):
        if len(listed := flares[years == int(part.name)]):
            mirror_file(folder, part.url).write_text("".join(map(_ngdc_row, listed.itertuples())))
    for year, listed in flares[years >= min(years.max() - 3, 2017)].groupby(years):
        url = f"{ncei.ROOT}sci_xrsf-l2-flrpt_geo_y{year}_v1-0-1.csv"
        _ncei_table(listed).to_csv(mirror_file(folder, url), index=False, float_format="%.3e")
    _srag_table(flares).to_csv(mirror_file(folder, srag.URL), index=False)
    mirror_file(folder, cdaw.URL).write_text("".join(map(_cdaw_row, _cmes(flares).itertuples())))
    _event_feed(flares).to_json(
        mirror_file(folder, swpc_events.URL), orient="records", date_format="iso", date_unit="s"
    )


def write_proton_flux(flares: pd.DataFrame, folder: Path) -> None:
    """In place of SWPC's feed, as a plain table: that is read many times faster than its JSON."""
    path = mirror_file(folder, protons.FEED_URL.format("7-day"))
    simulate_flux(_srag_table(flares)).to_parquet(path, index=False)


def write_thermal_table(flares: pd.DataFrame, path: Path, *, seed: int = 0) -> None:
    """The flares in the layout of the paper's table."""
    rng = np.random.default_rng(seed)
    size = np.log10(flares["flux"] / 1e-6)
    rise, duration = (
        (flares[t] - flares["start"]) // pd.Timedelta("1min") for t in ("peak", "end")
    )
    to_tmax = np.round(rise * rng.uniform(0.4, 0.95, len(flares)))
    to_emmax = np.round(rise + (duration - rise) * rng.uniform(0, 0.5, len(flares)))
    x_arcsec, y_arcsec = _seen_from_earth(flares)
    table = pd.DataFrame(
        {
            "Start_time": flares["start"],
            "End_time": flares["end"],
            "MinDur": duration,
            "Tmax": 10.5 * 10 ** (0.15 * size + rng.normal(0, 0.06, len(flares))),
            "EMmax": 0.07 * 10 ** (0.9 * size + rng.normal(0, 0.15, len(flares))),
            "PrecisePeak": flares["flux"] * scale.OPERATIONAL_LONG / 1e-8,
            "StartToTmax": to_tmax,
            "TmaxToEnd": duration - to_tmax,
            "StartToEMmax": to_emmax,
            "EMmaxToEnd": duration - to_emmax,
            "StartToPeak": rise,
            "PeakToEnd": duration - rise,
            "XCtr": x_arcsec,
            "YCtr": y_arcsec,
            "CausedSPE": flares["onset"].notna(),
        }
    )
    table.loc[~flares["located"], ["XCtr", "YCtr"]] = np.nan
    table.to_json(path, orient="records", date_format="iso", date_unit="s", double_precision=4)


def _seen_from_earth(flares: pd.DataFrame) -> np.ndarray:
    """Helioprojective x and y, in arcseconds."""
    tilt, distance = np.array([positions.earth_view(time) for time in flares["start"]]).T
    latitude, longitude = np.radians(flares[["latitude", "longitude"]].to_numpy().T)
    north, front = np.sin(latitude), np.cos(latitude) * np.cos(longitude)
    west, up = np.cos(latitude) * np.sin(longitude), north * np.cos(tilt) - front * np.sin(tilt)
    away = distance - north * np.sin(tilt) - front * np.cos(tilt)
    return np.degrees(np.arctan(np.array([west, up]) / away)) * 3600


def mirror_file(folder: Path, url: str) -> Path:
    """Where to write what a mirror has for `url`."""
    path = folder / mirror_path(url)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _ngdc_row(flare: Any) -> str:
    listed = scale.goes_class(flare.flux * scale.OPERATIONAL_LONG)
    place = positions.as_text(flare.latitude, flare.longitude)
    return (
        f"31777{flare.start:%y%m%d  %H%M} {flare.end:%H%M} {flare.peak:%H%M} "
        f"{place if flare.located else '':31}{listed[0]}{listed[1:].replace('.', ''):>3}    GOES "
        f"{flare.fluence * scale.OPERATIONAL_LONG:.1E} {flare.region if flare.located else ''}\n"
    )


def _ncei_table(flares: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "time": flares["peak"],
            "start_time": flares["start"] + pd.Timedelta("1min"),
            "end_time": flares["end"],
            "xrsb_irrad": flares["flux"],
            "flare_class": flares["flux"].map(scale.goes_class),
            "integrated_irrad_end": flares["fluence"],
        }
    )


def _srag_table(flares: pd.DataFrame) -> pd.DataFrame:
    parents = flares[flares["onset"].notna()]
    listed_flux = parents["flux"] * scale.OPERATIONAL_LONG
    # Faster protons arrive first.
    onset_100mev = (parents["peak"] + 0.7 * (parents["onset"] - parents["peak"])).dt.round("min")
    onset_100mev = onset_100mev.where(parents["pfu_100mev"].notna())
    events = pd.DataFrame(
        {
            "P10_StartDT": parents["onset"],
            "P10_PeakVal": parents["pfu"],
            "Flare Xray Peak Time": parents["peak"],
            "Flare Class Deprecated": listed_flux.map(scale.goes_class),
            "Event Source Latitude": parents["latitude"],
            "Event Source Longitude": parents["longitude"],
            "P10_EndDT": parents["event_end"],
            "P100_StartDT": onset_100mev,
            "Event_P100_PkDT": onset_100mev + pd.Timedelta("3h"),
            "Event_P100_PkVal": parents["pfu_100mev"],
            "GLE Event Number": parents["gle"].cumsum().map("GLE {}".format).where(parents["gle"]),
        }
    )
    # Two events from behind the limb open and close the list, so that it covers the whole cycle.
    ends = [flares["start"].min(), flares["end"].max()]
    far_side = pd.DataFrame({"P10_StartDT": ends, "P10_PeakVal": 15, "Event Source Longitude": 130})
    events = pd.concat([events, far_side])
    return events.assign(EventType="SPE", P10_PeakDT=events["P10_StartDT"] + pd.Timedelta("8h"))


def _cmes(flares: pd.DataFrame) -> pd.DataFrame:
    values = ["time", "speed", "width", "direction"]
    cmes = pd.concat(
        flares[[f"{origin}_{name}" for name in values]].set_axis(values, axis=1)
        for origin in ("cme", "stray")
    )
    return cmes.dropna().sort_values("time", kind="stable")


def _cdaw_row(cme: Any) -> str:
    middle = "Halo" if cme.width == HALO_DEG else f"{cme.direction:.0f}"
    return (
        f"{cme.time:%Y/%m/%d  %H:%M:%S} {middle:>6} {cme.width:6.0f} {cme.speed:6.0f}    ----"
        f"   ----   ----   ------    -------    ------- {cme.direction:6.0f}\n"
    )


def _event_feed(flares: pd.DataFrame) -> pd.DataFrame:
    # Type III bursts, which the catalogue passes over, open and close the feed.
    ends = pd.Series([flares["start"].min(), flares["end"].max() + pd.Timedelta("1h")])
    sweeps = pd.concat(
        pd.DataFrame({"begin_datetime": start, "particulars1": name, "particulars2": speed})
        for start, name, speed in (
            (flares["type_ii"], "II/2", (0.8 * flares["cme_speed"]).round()),
            (flares["type_iv"], "IV/1", np.nan),
            (ends, "III/1", np.nan),
        )
    )
    sweeps = sweeps.dropna(subset="begin_datetime").rename_axis("bin").reset_index()
    end = sweeps["begin_datetime"] + pd.Timedelta("12min")
    return sweeps.assign(end_datetime=end, observatory="LEA", type="RSP")
