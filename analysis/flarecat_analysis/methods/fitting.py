"""Fit any method on a table: the one path that studies and stored models share."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import InputTags, get_tags
from sklearn.utils.validation import check_is_fitted

from flarecat_analysis.forest.base import BinaryClassifier, both_classes
from flarecat_analysis.methods.calibration import Calibrated, has_margin_only, raw_score
from flarecat_analysis.methods.encoding import TableEncoder
from flarecat_analysis.methods.folds import Grouping
from flarecat_analysis.methods.naming import USERS_OWN, Method, seeded
from flarecat_analysis.methods.nested import fit_grouped, splits_rows, with_parts
from flarecat_analysis.methods.thresholds import fit_logistic_curve


def fit_method(
    method: Method,
    inputs: pd.DataFrame,
    label: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    times: ArrayLike | None = None,
    seed: int = 0,
    calibrate: bool = False,
    encode: bool = True,
) -> "TableClassifier":
    """The method, fitted on numbers, categories and gaps. Its classes are 0 and 1.

    Whatever it holds out keeps `groups`, and neighbours in `times`, together.
    `calibrate` gives a sigmoid calibration to a method that has none, and leaves its yes or no.
    `encode=False` saves time if these and all later rows are floats without gaps, in one order.
    """
    if calibrate and not (method.calibration or method.learner.calibrated):
        if isinstance(method.estimator, Calibrated) and not method.goal:
            inner = clone(method.estimator)
            inner.calibration = inner.calibration or "sigmoid"
            method = replace(method, estimator=inner)
        else:
            method = replace(method, calibration="sigmoid")
    model = TableClassifier(
        seeded(method.complete_estimator(), seed),
        encoder=_encoder_for(method) if encode else None,
        needs_names=method.learner.needs_names or method.learner.reads_own_inputs,
    )
    return model.fit(inputs, np.asarray(label).astype(int), groups, times)


class TableClassifier(BinaryClassifier):
    """An estimator behind the encoding of its table. It finds its columns by name.

    Fitting sets `estimator_`, `encoder_` and `feature_names_in_`. `threshold_` is the estimator's
    own, or None. Without an encoder, the estimator gets the values as they are.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        *,
        encoder: TableEncoder | None = None,
        needs_names: bool = True,
    ) -> None:
        self.estimator = estimator
        self.encoder = encoder
        self.needs_names = needs_names

    def fit(
        self,
        X: pd.DataFrame,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        label = self._training_labels(y)
        # Finding groups takes as long as fitting a small forest, which has no use for them.
        grouping = Grouping.of(X, label, groups, times) if splits_rows(self.estimator) else None
        self.feature_names_in_ = np.array(X.columns, object)
        self.n_features_in_ = X.shape[1]
        self.estimator_ = clone(self.estimator)
        self.encoder_ = clone(self.encoder) if self.encoder else None
        if self.encoder_:
            X = self.encoder_.fit_transform(X, label, groups)
            made = list(range(len(self.encoder_.numeric_), X.shape[1]))
            if made and not self.needs_names:
                names = [key for key in self.estimator_.get_params() if "edge_ignores" in key]
                self.estimator_.set_params(**dict.fromkeys(names, made))
        rows = self._as_wanted(X)
        if grouping:
            fit_grouped(self.estimator_, rows, label, grouping)
        else:
            self.estimator_.fit(rows, label)
        self.threshold_ = getattr(self.estimator_, "threshold_", None)
        self.curve_ = None
        if has_margin_only(self.estimator_):
            self.curve_ = fit_logistic_curve(label, raw_score(self.estimator_, rows))
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """Failing the estimator's own, a curve through its decision function, or its yes or no."""
        rows = self._encoded(X)
        score = raw_score(self.estimator_, rows)
        return both_classes(self.curve_(score) if self.curve_ else score)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        rows = self._encoded(X)
        predicted = np.asarray(self.estimator_.predict(rows))
        if predicted.shape != (len(X),) or not ((predicted == 0) | (predicted == 1)).all():
            raise ValueError("predict must give 0 or 1 for each row")
        return self.classes_[predicted.astype(int)]

    def _encoded(self, X: pd.DataFrame) -> Any:
        check_is_fitted(self)
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=self.feature_names_in_)
        if not self.encoder_:
            return self._as_wanted(X)
        if absent := [str(name) for name in self.feature_names_in_ if name not in X]:
            raise ValueError(f"the rows lack columns that the model needs: {', '.join(absent)}")
        return self._as_wanted(self.encoder_.transform(X))

    def _as_wanted(self, table: pd.DataFrame) -> Any:
        return table if self.needs_names else table.to_numpy()


def _encoder_for(method: Method) -> TableEncoder | None:
    """A user's estimator keeps the gaps or the categories if it has a way of its own with them."""
    if method.learner.reads_own_inputs:
        return None
    if method.learner is not USERS_OWN:
        return TableEncoder()
    parts = with_parts(method.estimator)
    return TableEncoder(
        fill_gaps=not (_input_tags(method.estimator).allow_nan or any(map(_is_imputer, parts))),
        encode_categories=not any(map(_handles_categories, parts)),
    )


def _is_imputer(part: Any) -> bool:
    return "Imputer" in type(part).__name__


def _handles_categories(part: Any) -> bool:
    """Whether it is an encoder, or has been told which columns are categories."""
    named = getattr(part, "categorical_features", None)
    is_encoder = _input_tags(part).categorical and not _is_imputer(part)
    return is_encoder or not isinstance(named, str | None)


def _input_tags(part: Any) -> InputTags:
    return get_tags(part).input_tags if isinstance(part, BaseEstimator) else InputTags()
