"""The views that users query, each after those it reads."""

from flarecat_catalog.views import flares, forecasts, provenance, studies

VIEWS = (*flares.VIEWS, *provenance.VIEWS, *studies.VIEWS, *forecasts.VIEWS)
