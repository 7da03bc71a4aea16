"""Compare methods on labelled rows, and store the results."""
