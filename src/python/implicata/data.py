"""Data and its explorations. They share a file, since each leads to the other."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _native, _progress
from .arguments import Limits, Mode, Path, Remarks, RuleKind, Scope, encode, listed, normalised
from .errors import ConflictError, UsageError
from .question import Question
from .report import Lattice, Report, require_pandas

if TYPE_CHECKING:
    import pandas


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


class Game:
    """An exploration. Iterating gives each question, which the loop's body must answer.

    Each answer returns its `number`, how many missing statements it `found`, and how many are
    `missing` in all. If the exploration has a file, the answer is on disk by then.
    """

    def __init__(self, native: _native.Game) -> None:
        self._native, self._answers = native, 0
        self._prompt = self._send("show")

    def _send(self, kind: str, **fields: object) -> dict[str, Any]:
        given = {name: value for name, value in fields.items() if value is not None}
        for name in given.keys() & {"lacks", "has", "conclusion", "premise", "attributes"}:
            given[name] = [given[name]] if isinstance(given[name], str) else given[name]
        return dict(json.loads(self._native.respond(encode({"answer": kind, **given}))))

    def answer(self, answer: str, **fields: object) -> dict[str, Any]:
        """Gives any answer that `implicata explore --json` takes."""
        reply = self._send(answer, **fields)
        if conflict := reply.get("conflict"):
            numbers = sorted({own for clash in conflict["clashes"] for own in clash["answers"]})
            cause = f"the answers {numbers}" if numbers else "the data"
            raise ConflictError(f"this answer contradicts {cause}", conflict["clashes"])
        if "question" in reply or "done" in reply:
            self._prompt, self._answers = reply, self._answers + 1
        return dict(reply.get("stored", reply))

    def question(self) -> Question | None:
        """The current question, unless nothing is left to ask."""
        self._prompt = self._send("show")
        return self._question()

    def _question(self) -> Question | None:
        if (card := self._prompt.get("question")) is None:
            return None
        names = Question.__annotations__.keys() - {"_check", "sentence"}
        fields = {name: card[name] for name in names}
        return Question(
            sentence=card["full_sentence"], _check=lambda rule: self.data.check(rule), **fields
        )

    def __iter__(self) -> Iterator[Question]:
        question = self.question()
        while question:
            before = self._answers
            yield question
            if self._answers == before:
                raise UsageError("the loop has not answered its question. Skip it, or break")
            question = self._question()

    def play(self, expert: Callable[[Question], bool | str | Mapping[str, Any] | None]) -> Game:
        """Lets a function answer, until nothing is left to ask or it returns None.

        True accepts, False skips, and an item's name makes that item the counterexample.
        A dictionary is any other answer, as in `{"answer": "exception", "item": "Q42"}`.
        """
        for question in self:
            verdict = expert(question)
            if verdict is None:
                break
            if isinstance(verdict, str):
                self.counterexample(verdict)
            elif isinstance(verdict, Mapping):
                self.answer(**verdict)
            else:
                self.answer("accept" if verdict else "skip")
        return self

    def accept(
        self,
        rule: str | None = None,
        *,
        conclusion: str | Iterable[str] | None = None,
        **remarks: Unpack[Remarks],
    ) -> dict[str, Any]:
        """Accepts the question, a part of its `conclusion`, or a `rule` of your own."""
        return self.answer("accept", rule=rule, conclusion=conclusion, **remarks)

    def counterexample(
        self,
        item: str | None = None,
        lacks: str | Iterable[str] | None = None,
        *,
        has: str | Iterable[str] | None = None,
        value: str | None = None,
        **remarks: Unpack[Remarks],
    ) -> dict[str, Any]:
        """Refutes the question: an item truly `lacks` a part of it. `has` describes a new object."""
        return self.answer(
            "counterexample", item=item, lacks=lacks, has=has, value=value, **remarks
        )

    def exception(
        self,
        item: str,
        lacks: str | Iterable[str] | None = None,
        *,
        value: str | None = None,
        **remarks: Unpack[Remarks],
    ) -> dict[str, Any]:
        """Excuses an item from what it `lacks`, whatever the rules say."""
        return self.answer("exception", item=item, lacks=lacks, value=value, **remarks)

    def skip(self, **remarks: Unpack[Remarks]) -> dict[str, Any]:
        """Puts the question aside."""
        return self.answer("skip", **remarks)

    def undo(self, number: int | None = None) -> dict[str, Any]:
        """Takes an answer back, by default the latest."""
        return self.answer("undo", number=number)

    def switch(self, mode: Mode) -> None:
        """Asks other questions from now on. Every answer stands."""
        self.answer("mode", mode=mode)

    def why(self, rule: str) -> dict[str, Any]:
        """A rule's `status`, and the answers that decide it."""
        return dict(self._send("why", rule=rule)["why"])

    @property
    def data(self) -> Data:
        """The data with the answers so far, for its `lattice`, a `diff` or a `repair`."""
        return Data(self._native.data())

    def missing(
        self,
        *,
        only: str | Iterable[str] = (),
        by: Literal["item", "property"] | None = None,
        limit: int | None = None,
    ) -> Report:
        """The statements that the accepted rules find missing, in the whole scope."""
        return self.data.missing(only=only, by=by, limit=limit)

    def report(self) -> Report:
        """The accepted rules, their basis, the counterexamples, and what is still open."""
        return Report(self._native.report())

    def __repr__(self) -> str:
        return str(self._question() or self._prompt["done"]["sentence"])

    def _repr_html_(self) -> str | None:
        return (self._question() or self.report())._repr_html_()
