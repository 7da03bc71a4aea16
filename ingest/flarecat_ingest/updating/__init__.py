"""Keep a catalogue up to date with the publishers, and say how it stands."""
