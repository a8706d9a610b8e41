"""The keyword arguments that several calls share. Each means what the command's option does."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Iterable[str]
"""Ids or labels: a list of them, or one text with commas between."""
Mode: TypeAlias = Literal["gaps", "values", "complete"]
RuleKind: TypeAlias = Literal["notable", "concise", "canonical", "luxenburger", "values", "horn"]


class Scope(TypedDict, total=False):
    """Which items and attributes to look at. `items` is a list of ids, or a file of them."""

    classes: Names
    where: Names
    without: Names
    items: Path | Iterable[str]
    preset: str
    attributes: Names
    top: int


class Settings(Scope, total=False):
    """A scope, and what overrides the config file."""

    endpoint: str
    offline: bool
    language: str
    contact: str
    cache_dir: Path
    config: Path


class Reading(Settings, total=False):
    """How to read a table."""

    layout: Literal[
        "cross", "many-valued", "pairs", "results", "triples", "items", "cxt", "cex", "fimi"
    ]
    sheet: str
    scale: str | Iterable[str]


class Making(Reading, total=False):
    """What to take from an endpoint or a dump."""

    pattern: str
    expand: Names
    kinds: Iterable[Literal["values", "incoming", "qualifiers", "classes"]]
    sample: int
    seed: int


class Limits(TypedDict, total=False):
    """The thresholds of a search. `max_memory` is in megabytes."""

    min_support: int
    min_confidence: float
    max_premise: int
    include_sensitive: bool
    max_memory: int
    background: Path | Iterable[Path]
    any_scope: bool


class Remarks(TypedDict, total=False):
    """What any answer may carry. `resolve` lists the undos and exceptions that end a conflict."""

    expert: str
    reason: str
    resolve: Iterable[Mapping[str, object]]


def encode(value: object) -> str:
    """JSON for the compiled module. NumPy's numbers and any collection are welcome."""

    def plain(own: Any) -> object:  # noqa: ANN401
        if isinstance(own, os.PathLike):
            return os.fspath(own)
        return own.tolist() if hasattr(own, "tolist") else list(own)

    return json.dumps(value, default=plain)


def listed(value: Path | Iterable[Path] | None) -> list[Path]:
    """One value or several, as a list."""
    if value is None:
        return []
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def normalised(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that are given, with lists where the compiled module wants them."""
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in given.keys() & {"classes", "where", "without", "attributes", "expand"}:
        if not isinstance(given[name], str):
            # A name in a list is one name, whatever commas it holds.
            given[name] = ['"' + own.replace('"', '""') + '"' for own in given[name]]
        given[name] = listed(given[name])
    for name in given.keys() & {"kinds", "scale", "background"}:
        given[name] = listed(given[name])
    if not isinstance(given.get("items", ""), str | os.PathLike):
        given["listed"] = "\n".join(given.pop("items"))
    return given
