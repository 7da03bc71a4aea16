"""Features on a scale where distances mean something: flux alone spans five decades."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data


class LogScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Standardised `asinh(x / unit)`: a logarithm that also takes zero and negative values.

    A column's unit is the 5th percentile of its sizes, or their median if any value is negative.
    A column of 0 and 1 is only centred: standardised, a rare category would outweigh all else.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=np.float64)
        self.unit_ = np.array([_unit(column) for column in X.T])
        self.standard_ = StandardScaler().fit(np.arcsinh(X / self.unit_))
        self.is_flag_ = ((X == 0) | (X == 1)).all(axis=0)
        self.standard_.scale_[self.is_flag_] = np.arcsinh(1)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.standard_.transform(np.arcsinh(X / self.unit_))

    def inverse_transform(self, X: np.ndarray) -> np.ndarray:
        return np.sinh(self.standard_.inverse_transform(X)) * self.unit_


class SkewScaler(BaseEstimator):
    """Standardised columns, on `LogScaler`'s scale only where that makes one much less skewed.

    A logarithm would bend the straight relations between measurements that are not skewed.
    """

    LEAST_SKEW_REMOVED = 1.0
    LARGEST = 20.0  # standard deviations; a wild value must not swamp a sum or a distance

    def fit(self, X: np.ndarray) -> Self:
        self.log_ = LogScaler().fit(X)
        self.plain_ = StandardScaler().fit(X)
        self.plain_.scale_[self.log_.is_flag_] = 1.0
        plain, log = (_skew(scaler.transform(X)) for scaler in (self.plain_, self.log_))
        self.takes_log_ = log < plain - self.LEAST_SKEW_REMOVED
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        scaled = self.plain_.transform(X)
        if self.takes_log_.any():
            scaled[:, self.takes_log_] = self.log_.transform(X)[:, self.takes_log_]
        return scaled.clip(-self.LARGEST, self.LARGEST, out=scaled)


def _skew(standardised: np.ndarray) -> np.ndarray:
    cubes = np.einsum("ij,ij,ij->j", standardised, standardised, standardised)
    return np.abs(cubes) / len(standardised)


def _unit(column: np.ndarray) -> float:
    sizes = np.abs(column[column != 0])
    return float(np.quantile(sizes, 0.5 if column.min() < 0 else 0.05)) if len(sizes) else 1.0
