"""The one exception that stands for a fault in the user's input, not in the program."""


class FacadeError(Exception):
    """Bad input. The message is one line that names the cause; commands print it and exit."""
