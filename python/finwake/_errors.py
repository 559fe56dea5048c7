"""The package's exceptions."""


class BadInput(ValueError):
    """Input that was refused before any work. Its text is the command line's, and names the cause and the remedy."""

    __module__ = "finwake"


class BlowUp(RuntimeError):
    """A world's flow has blown up. It steps no further until it is reset or restored."""

    __module__ = "finwake"
