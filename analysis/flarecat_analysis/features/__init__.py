"""The one place where studies and models get their rows, labels and features."""
