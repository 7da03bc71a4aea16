"""From a file's bytes to tables, and from cells to values and records."""
