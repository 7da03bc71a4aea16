"""`study` and `train`, taking files too."""

from flarecat.user_tables import reading_files
from flarecat_analysis.models import training
from flarecat_analysis.study import running

study = reading_files(running.study)
train = reading_files(training.train)
