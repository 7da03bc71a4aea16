"""Each chart draws on an empty figure, and returns a description for those who cannot see it."""
