"""The methods that a study compares, each a scikit-learn estimator."""
