"""Items with their attributes, and what can be found out about them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, Unpack

from . import _native, _progress
from .arguments import Limits, Mode, Path, RuleKind, Scope, encode, listed, normalised
from .report import Lattice, Report, require_pandas

if TYPE_CHECKING:
    import pandas

    from .game import Game


class Data:
    """Items and their attributes. `open`, `fetch`, `read_dump` and `from_pandas` make it.

    It never changes. Its length is the number of items.
    """

    def __init__(self, native: _native.Data) -> None:
        self._native = native

    def __len__(self) -> int:
        return self._native.items()

    def __repr__(self) -> str:
        return " ".join(self._native.provenance())

    def _ask(self, request: str, **fields: object) -> _native.Report:
        return self._native.report(encode({request: fields}))

    def narrow(self, **scope: Unpack[Scope]) -> Data:
        """Some of its items or attributes, as in `narrow(classes="Q5", top=30)`."""
        return Data(self._native.narrow(encode(normalised(scope))))

    def info(self) -> Report:
        """Where it came from, and how many items have each attribute."""
        return Report(self._ask("info"))

    def check(self, rule: str, *, limit: int = 10) -> Report:
        """The counts for a rule such as "P20 -> P570", with up to `limit` `examples` against it."""
        return Report(self._ask("check", rule=rule, limit=limit))

    def check_file(
        self, path: Path, *, min_confidence: float = 1.0, any_scope: bool = False
    ) -> Report:
        """The counts for a file of rules or an exploration's, and which of them are `broken`."""
        fields = {"path": path, "min_confidence": min_confidence, "any_scope": any_scope}
        return Report(self._ask("check_file", **fields))

    def mine(
        self,
        rules: RuleKind = "notable",
        *,
        limit: int | None = None,
        count_time: int = 120,
        **limits: Unpack[Limits],
    ) -> Report:
        """Its rules of one kind, or the first `limit` of them. `narrow` chooses the attributes.

        On a sample, the endpoint gets `count_time` seconds to count.
        """
        search = normalised({"rules": rules, **limits})
        return Report(self._ask("mine", limits=search, count_time=count_time, limit=limit))

    def missing(
        self,
        rules: RuleKind = "notable",
        *,
        only: str | Iterable[str] = (),
        states: Iterable[Literal["open", "later", "check", "done"]] = (),
        by: Literal["item", "property"] | None = None,
        limit: int | None = None,
        **limits: Unpack[Limits],
    ) -> Report:
        """The missing statements, by an exploration's accepted rules or else by mined ones."""
        search = normalised({"rules": rules, **limits})
        fields = {
            "limits": search,
            "only": listed(only),
            "states": listed(states),
            "by": by,
            "limit": limit,
        }

        def make(format: str) -> _native.Report:
            return self._ask("missing", format=format, **fields)

        return Report(make("json"), remake=make)

    def diff(
        self,
        new: Data,
        rules: RuleKind = "notable",
        *,
        file: Path | None = None,
        unchanged: bool = False,
        **limits: Unpack[Limits],
    ) -> Report:
        """The rules that changed from this data to `new`: mined ones, or those of a `file`."""
        search = encode(normalised({"rules": rules, **limits}))
        return Report(self._native.diff(new._native, file, search, unchanged))

    def suggest(
        self,
        item: str,
        *,
        value: str | None = None,
        limit: int = 10,
        include_sensitive: bool = False,
    ) -> Report:
        """What an item or a list of attributes probably lacks, or its likeliest `value`s."""
        fields = {"item": item, "limit": limit, "include_sensitive": include_sensitive}
        if value is None:
            return Report(self._ask("suggest", **fields), records="suggestions")
        return Report(self._ask("guess", property=value, **fields), records="values")

    def lattice(
        self, *, min_support: int = 0, max_concepts: int | None = None, recorded: bool = False
    ) -> Lattice:
        """Its concept lattice. A large one is cut to what a drawing can show, and says so."""
        fields = {"min_support": min_support, "max_concepts": max_concepts, "recorded": recorded}
        return Lattice(self._ask("lattice", **fields))

    def like(self, *wanted: str, unwanted: Iterable[str] = (), limit: int = 10) -> Report:
        """Descriptions of what the `wanted` items have in common."""
        return Report(self._ask("like", wanted=wanted, unwanted=listed(unwanted), limit=limit))

    def repair(self, rule: str, counterexamples: str | Iterable[str] = ()) -> Report:
        """Narrower versions of a rule, which the counterexamples do not refute."""
        return Report(self._ask("repair", rule=rule, counterexamples=listed(counterexamples)))

    def explore(
        self,
        *,
        save: Path | None = None,
        mode: Mode | None = None,
        closed_world: bool = False,
        min_support: int | None = None,
        objects: bool = False,
        background: Path | Iterable[Path] = (),
        any_scope: bool = False,
        constraints: bool = False,
        include_sensitive: bool = False,
    ) -> Game:
        """Starts an exploration, in memory unless `save` names a new file.

        Data that was opened from an exploration's file resumes it.
        """
        from .game import Game

        start = {
            "save": save,
            "mode": mode,
            "closed_world": closed_world,
            "min_support": min_support,
            "objects": objects,
            "background": listed(background),
            "any_scope": any_scope,
            "constraints": constraints,
            "include_sensitive": include_sensitive,
        }
        return Game(_native.Game.start(self._native, encode(start)))

    def save(self, path: Path, format: str | None = None) -> None:
        """Writes a snapshot, or the context file that the extension or `format` names."""
        for loss in self._native.save(path, encode(format)):
            _progress.notice(loss)

    def to_pandas(self) -> pandas.DataFrame:
        """A sparse frame of items by attributes, in which "no value" is False.

        `attrs["labels"]` has the attributes' labels. Types are left out unless they were named.
        """
        require_pandas()
        import numpy
        import pandas

        items, cells = self._native.cells()
        columns = {}
        for attribute, _, positions in cells:
            has = numpy.zeros(len(items), dtype=bool)
            has[numpy.frombuffer(positions, dtype=numpy.uint32)] = True
            columns[attribute] = pandas.arrays.SparseArray(has, fill_value=False)
        frame = pandas.DataFrame(columns, index=pandas.Index(items, name="item"))
        frame.attrs["labels"] = {attribute: label for attribute, label, _ in cells}
        return frame
