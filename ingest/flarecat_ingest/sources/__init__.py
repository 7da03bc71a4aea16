"""The publishers' lists. Their order here is their precedence when they disagree."""

from flarecat_ingest.sources import donki, ncei, ngdc, njit, noaa, srag, swpc, swpc_live

SOURCES = {
    module.SOURCE.name: module.SOURCE
    for module in (ncei, swpc, ngdc, swpc_live, donki, njit, srag, noaa)
}
