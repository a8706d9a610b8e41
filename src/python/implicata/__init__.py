"""Explore property implications in Wikidata, in any graph and in any table.

>>> import implicata
>>> data = implicata.open("sample")
>>> data.check("P11245 -> P2397").refuting
146
"""

from .data import Data, Game
from .errors import (
    AnswerError,
    ConflictError,
    EndpointError,
    Error,
    FileError,
    UnknownNameError,
    UsageError,
)
from .question import Question
from .report import Lattice, Report
from .sources import fetch, from_pandas, from_triples, open, read_dump

__all__ = [
    "AnswerError",
    "ConflictError",
    "Data",
    "EndpointError",
    "Error",
    "FileError",
    "Game",
    "Lattice",
    "Question",
    "Report",
    "UnknownNameError",
    "UsageError",
    "fetch",
    "from_pandas",
    "from_triples",
    "open",
    "read_dump",
]
