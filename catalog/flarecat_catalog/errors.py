"""The errors that users are meant to read."""


class FlarecatError(Exception):
    """The work could not be done; the message names the cause."""


class UsageError(FlarecatError):
    """The request itself is wrong, such as an unknown source or method."""
