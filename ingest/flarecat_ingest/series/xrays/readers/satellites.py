"""Which satellite a light curve is from, and whether its fluxes are on the operational scale."""

from pathlib import Path

from flarecat_catalog.scale import FIRST_TRUE_SCALE_SATELLITE
from flarecat_ingest.reading.fields import satellite_in
from flarecat_ingest.reading.options import ReadOptions


def satellite_of(path: Path, options: ReadOptions, *labels: str) -> int:
    """As the file's own `labels` name it, else as the user does, else as its name does."""
    stated = satellite_in(" ".join(labels))
    if stated and options.satellite and stated != options.satellite:
        raise ValueError(f"it says GOES-{stated}, but --satellite says {options.satellite}")
    if satellite := stated or options.satellite or satellite_in(path.name):
        return satellite
    raise ValueError(
        "neither its content nor its name (as in xrs_g16.csv) gives the satellite; give --satellite"
    )


def is_operational(options: ReadOptions, satellite: int, by_format: bool | None) -> bool:
    """Whether a file's fluxes need converting to the true scale. Its format may leave that open."""
    if satellite >= FIRST_TRUE_SCALE_SATELLITE:
        return False
    if options.scale:
        return options.scale == "operational"
    if by_format is None:
        raise ValueError(
            "some of its columns are named as in NGDC's operational files, but it is not one of "
            "them; give --scale operational or --scale true"
        )
    return by_format
