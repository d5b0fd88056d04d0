"""The one way in which setting up fails."""


class SetupError(Exception):
    """The message names the file and the cause, and never quotes the file: settings hold credentials."""
