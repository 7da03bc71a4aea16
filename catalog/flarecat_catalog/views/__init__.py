"""The views that users query, each after those it reads."""

from flarecat_catalog.views import eruptions, flares, forecasts, provenance, studies, thermal

VIEWS = (
    *thermal.VIEWS,
    *flares.VIEWS,
    *eruptions.VIEWS,
    *provenance.VIEWS,
    *studies.VIEWS,
    *forecasts.VIEWS,
)
