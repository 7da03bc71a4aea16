"""The schema, its views, and how a catalogue is opened, read and written."""
