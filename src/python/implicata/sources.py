"""The ways to get data."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Unpack

from . import _native
from .arguments import Making, Path, Reading, Scope, Settings, encode, listed, normalised
from .data import Data

if TYPE_CHECKING:
    import pandas


def _load(origin: Mapping[str, object], arguments: Mapping[str, object]) -> Data:
    target = normalised(arguments)
    names = Settings.__annotations__.keys() - Scope.__annotations__.keys()
    options = {name: target.pop(name) for name in names & target.keys()}
    return Data(_native.Data.load(encode(origin), encode(target), encode(options)))


def open(path: Path, **arguments: Unpack[Reading]) -> Data:
    """Opens a snapshot, an exploration, a table, a file of triples, or "sample"."""
    return _load({"file": path}, arguments)


def fetch(*, values: bool | None = None, **arguments: Unpack[Making]) -> Data:
    """Fetches a scope from a SPARQL endpoint, as in `fetch(classes="Q5", sample=2000)`.

    `values=False` is quicker. The values are then fetched once a rule needs them.
    """
    return _load({"fetch": {"values": values}}, arguments)


def read_dump(
    paths: Path | Iterable[Path],
    *,
    values: bool | None = None,
    skip_bad_lines: bool = False,
    scratch: Path = ".",
    **arguments: Unpack[Making],
) -> Data:
    """Reads Wikidata's dumps, or any RDF graph. `Data.save` keeps the result for later.

    What does not fit in memory goes to nameless files in the directory `scratch`.
    """
    dumps = {
        "paths": listed(paths),
        "values": values,
        "skip_bad_lines": skip_bad_lines,
        "scratch": scratch,
    }
    return _load({"dumps": dumps}, arguments)


def from_pandas(frame: pandas.DataFrame, **arguments: Unpack[Reading]) -> Data:
    """Reads a frame as its CSV would be read: marks, values to scale, triples or results.

    The index names the objects. If it merely counts the rows, a first column of text may.
    """
    import pandas

    has_no_index = isinstance(frame.index, pandas.RangeIndex) and frame.shape[1] > 1
    starts_with_text = has_no_index and frame.dtypes.iloc[0].kind == "O"
    return _load({"table": frame.to_csv(index=not starts_with_text, index_label="")}, arguments)


def from_triples(
    triples: Iterable[Iterable[object]] | pandas.DataFrame, **arguments: Unpack[Settings]
) -> Data:
    """Reads a graph from triples of subject, predicate and object, or a frame with such rows."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["subject", "predicate", "object"])
    # A frame would iterate over its headings.
    rows = triples.itertuples(index=False) if hasattr(triples, "itertuples") else triples
    for triple in rows:
        # A text can be iterated too, and its letters must not pass for a triple.
        if isinstance(triple, str):
            raise TypeError(f"{triple!r} is a text. Give a subject, a predicate and an object")
        writer.writerow(triple)
    return _load({"table": text.getvalue()}, {**arguments, "layout": "triples"})
