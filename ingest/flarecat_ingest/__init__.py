"""From publishers' and users' files to flares, labels and thermal measurements."""
