"""Every method and sampler by name. A new method is one entry in LEARNERS.

Entries name their code as "module:attribute", so a study imports only what it uses.
"""

from dataclasses import dataclass, field
from typing import Any

from flarecat_analysis.methods.paper import PAPER_METHODS


@dataclass(frozen=True)
class Learner:
    """A scikit-learn classifier, and what it is fitted on: by default, the study's features."""

    estimator: str
    parameters: dict[str, Any] = field(default_factory=dict)
    scaled: bool = False
    """It gets the features log-transformed and standardised."""
    on_peak_flux: bool = False
    """It gets one column, the peak flux, whatever the features are."""
    inputs: bool = False
    """It gets the flares' columns that its `feature_sets` names, gaps and all, instead."""
    needs_names: bool = False
    """It gets the features as a DataFrame. An array, the default, is quicker to check."""
    calibrated: bool = False
    """Its probabilities need no calibration."""
    votes: bool = False
    """Its `predict` is `predict_proba` above 0.5, so a study need not predict twice."""


@dataclass(frozen=True)
class Sampler:
    """An imbalanced-learn sampler."""

    estimator: str
    neighbours: str | None = None
    """Its own name for the parameter `neighbours`."""


LEARNERS = {
    **{
        name: Learner("flarecat_analysis.methods.paper:PaperForest", dict(parameters), votes=True)
        for name, parameters in PAPER_METHODS.items()
    },
    "flux-threshold": Learner(
        "flarecat_analysis.methods.references:FluxThreshold", on_peak_flux=True, calibrated=True
    ),
    "climatology": Learner("flarecat_analysis.methods.references:Climatology", calibrated=True),
    # Scaled because scikit-learn's trees treat values within 1e-7 as equal, as small fluxes are.
    "balanced-forest": Learner(
        "imblearn.ensemble:BalancedRandomForestClassifier", scaled=True, votes=True
    ),
    "logistic": Learner("sklearn.linear_model:LogisticRegression", {"max_iter": 1000}, scaled=True),
    # Without the penalty, a leaf of a few rare positives takes an enormous step.
    "boosting": Learner(
        "sklearn.ensemble:HistGradientBoostingClassifier",
        {"max_depth": 3, "l2_regularization": 1.0, "early_stopping": False},
    ),
    "network": Learner("flarecat_analysis.methods.network:Network", scaled=True),
    "auto": Learner("flarecat_analysis.methods.auto:Auto", calibrated=True),
    **{
        name: Learner(
            "flarecat_analysis.models.estimator:Forecaster",
            {"goal": goal},
            inputs=True,
            calibrated=True,
        )
        for name, goal in {"forecaster": "hss", "forecaster-sensitive": "tss"}.items()
    },
}

SAMPLERS = {
    "random-under": Sampler("imblearn.under_sampling:RandomUnderSampler"),
    "random-over": Sampler("imblearn.over_sampling:RandomOverSampler"),
    "smote": Sampler("imblearn.over_sampling:SMOTE", "k_neighbors"),
    "borderline-smote": Sampler("imblearn.over_sampling:BorderlineSMOTE", "k_neighbors"),
    "svm-smote": Sampler("imblearn.over_sampling:SVMSMOTE", "k_neighbors"),
    "adasyn": Sampler("imblearn.over_sampling:ADASYN", "n_neighbors"),
}

GROUPS = {
    "default": (*PAPER_METHODS, "flux-threshold", "flux-threshold:goal=hss", "climatology"),
    "paper": tuple(PAPER_METHODS),
    "samplers": tuple(SAMPLERS),
}
