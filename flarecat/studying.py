"""`study`, taking files too. It is apart from `train`, whose import loads scikit-learn."""

from flarecat.user_tables import reading_files
from flarecat_analysis.study import running

study = reading_files(running.study)
