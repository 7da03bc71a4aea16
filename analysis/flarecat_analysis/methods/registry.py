"""Every method and sampler by name. A new method is one entry in LEARNERS.

Entries name their code as "module:attribute", so a study imports only what it uses.
"""

from dataclasses import dataclass, field
from typing import Any

# The parameters of `PaperForest`.
PAPER_METHODS: dict[str, dict[str, Any]] = {
    "baseline": {},
    "undersample": {"draw": "small"},
    "oversample": {"draw": "large"},
    "balanced": {"weights": "balanced"},
    "opposite": {"weights": "opposite"},
    "pruned": {"pruned": True},
    "pruned-balanced": {"pruned": True, "weights": "balanced"},
    "pruned-opposite": {"pruned": True, "weights": "opposite"},
    "edge": {"edge": True},
    "edge-pruned-balanced": {"edge": True, "pruned": True, "weights": "balanced"},
    "edge-pruned-opposite": {"edge": True, "pruned": True, "weights": "opposite"},
}


@dataclass(frozen=True)
class Learner:
    """A scikit-learn classifier, and what it is fitted on: by default, the study's features."""

    estimator: str
    description: str
    """What it is, in a few words."""
    parameters: dict[str, Any] = field(default_factory=dict)
    scaled: bool = False
    """It gets the features log-transformed and standardised."""
    on_peak_flux: bool = False
    """It gets one column, the peak flux, whatever the features are."""
    reads_own_inputs: bool = False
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
    description: str
    neighbours: str | None = None
    """Its own name for the parameter `neighbours`."""


def _paper_description(
    draw: str = "", weights: str = "", pruned: bool = False, edge: bool = False
) -> str:
    words = ["a pruned forest" if pruned else "a random forest"]
    if weights:
        words.append(f"with {weights} weights")
    if draw:
        words.append(f"on a {draw} balanced draw")
    if edge:
        words.append("on the rows beyond the edge")
    return " ".join(words)


LEARNERS = {
    **{
        name: Learner(
            "flarecat_analysis.methods.paper:PaperForest",
            _paper_description(**parameters),
            dict(parameters),
            votes=True,
        )
        for name, parameters in PAPER_METHODS.items()
    },
    "flux-threshold": Learner(
        "flarecat_analysis.methods.references:FluxThreshold",
        "a threshold on peak flux",
        on_peak_flux=True,
        calibrated=True,
    ),
    "climatology": Learner(
        "flarecat_analysis.methods.references:Climatology", "the base rate alone", calibrated=True
    ),
    # Scaled because scikit-learn's trees treat values within 1e-7 as equal, as small fluxes are.
    "balanced-forest": Learner(
        "imblearn.ensemble:BalancedRandomForestClassifier",
        "a forest that undersamples for each tree",
        scaled=True,
        votes=True,
    ),
    "logistic": Learner(
        "sklearn.linear_model:LogisticRegression",
        "logistic regression",
        {"max_iter": 1000},
        scaled=True,
    ),
    # Without the penalty, a leaf of a few rare positives takes an enormous step.
    "boosting": Learner(
        "sklearn.ensemble:HistGradientBoostingClassifier",
        "gradient-boosted trees",
        {"max_depth": 3, "l2_regularization": 1.0, "early_stopping": False},
    ),
    "network": Learner(
        "flarecat_analysis.methods.network:Network", "a small neural network", scaled=True
    ),
    "auto": Learner(
        "flarecat_analysis.methods.auto:Auto", "a calibrated blend of learners", calibrated=True
    ),
    **{
        name: Learner(
            "flarecat_analysis.models.estimator:Forecaster",
            f"the flare forecaster, warning for the best {goal.upper()}",
            {"goal": goal},
            reads_own_inputs=True,
            calibrated=True,
        )
        for name, goal in {"forecaster": "hss", "forecaster-sensitive": "tss"}.items()
    },
}

SAMPLERS = {
    "random-under": Sampler("imblearn.under_sampling:RandomUnderSampler", "random undersampling"),
    "random-over": Sampler("imblearn.over_sampling:RandomOverSampler", "random oversampling"),
    "smote": Sampler("imblearn.over_sampling:SMOTE", "SMOTE", "k_neighbors"),
    "borderline-smote": Sampler(
        "imblearn.over_sampling:BorderlineSMOTE", "borderline SMOTE", "k_neighbors"
    ),
    "svm-smote": Sampler("imblearn.over_sampling:SVMSMOTE", "SVM-SMOTE", "k_neighbors"),
    "adasyn": Sampler("imblearn.over_sampling:ADASYN", "ADASYN", "n_neighbors"),
}

GROUPS = {
    "default": (*PAPER_METHODS, "flux-threshold", "flux-threshold:goal=hss", "climatology"),
    "paper": tuple(PAPER_METHODS),
    "samplers": tuple(SAMPLERS),
}
