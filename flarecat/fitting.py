"""`train`, taking files too."""

from flarecat.user_tables import reading_files
from flarecat_analysis.models import training

train = reading_files(training.train)
