"""The exceptions. Each message names the cause, and after any of them nothing was stored."""

from typing import Any


class Error(Exception):
    """Any failure of implicata."""


class FileError(Error, OSError):
    """A file cannot be read or written, or makes no sense."""


class UsageError(Error, ValueError):
    """The arguments do not fit together, or do not fit the data."""


class UnknownNameError(Error, LookupError):
    """A name picks out no attribute, item or class, or several."""


class EndpointError(Error, ConnectionError):
    """A SPARQL endpoint failed or refused."""


class AnswerError(Error, ValueError):
    """An answer was refused."""


class ConflictError(AnswerError):
    """An answer contradicts earlier ones. Give it again with `resolve`, or give another."""

    def __init__(self, message: str, clashes: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.clashes = clashes or []
        """For each clash, the `answers` to undo one of, or the `exceptions` to make one of."""
