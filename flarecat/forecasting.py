"""`forecast`, taking files too. A job may run it every minute, so it imports no scikit-learn."""

from flarecat.user_tables import reading_files
from flarecat_analysis.models import issuing

forecast = reading_files(issuing.forecast)
