"""Splits, scores and their intervals: pure functions of labels and predictions."""
