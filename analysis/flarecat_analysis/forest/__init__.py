"""An exact random forest that is fast when one of two classes is rare."""

from flarecat_analysis.forest.estimator import RareForestClassifier

__all__ = ["RareForestClassifier"]
