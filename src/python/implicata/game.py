"""An exploration whose expert is a program, or a person in a notebook."""

from __future__ import annotations

import html
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from .arguments import Mode, encode
from .data import Data
from .errors import ConflictError, UsageError
from .report import Report, framed


class Remarks(TypedDict, total=False):
    """What any answer may carry. `resolve` lists the undos and exceptions that end a conflict."""

    expert: str
    reason: str
    resolve: Iterable[Mapping[str, object]]


@dataclass(frozen=True, repr=False)
class Question:
    """Must every item with the `premise` also have the `conclusion`?"""

    id: str
    premise: list[str]
    conclusion: list[str]
    sentence: str
    supporting: int
    refuting: int
    no_value: int
    confidence: float | None
    expected: float | None
    """How many items would be against it, going only by how well they are described."""
    exact: bool
    """Whether the counts cover the whole scope, rather than a sample."""
    weak: bool
    """Whether it is no more than that explains. Such questions come last."""
    examples: list[dict[str, Any]]
    """Items against it, each with what it `lacks`."""
    labels: dict[str, str]
    _game: Game = field(compare=False)

    @property
    def rule(self) -> str:
        """The rule as `Data.check` and `Game.accept` take it."""
        sides = [self.premise, self.conclusion]
        quoted = [", ".join('"' + own.replace('"', '""') + '"' for own in side) for side in sides]
        return " -> ".join(quoted)

    def __repr__(self) -> str:
        return f"{self.sentence} {self.supporting:,} for, {self.refuting:,} against."

    def _repr_html_(self) -> str:
        evidence = framed(self._game.data.check(self.rule).render("html"), 560)
        return f"<p><b>{html.escape(self.sentence)}</b></p>{evidence}"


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
        names = Question.__annotations__.keys() - {"_game", "sentence"}
        fields = {name: card[name] for name in names}
        return Question(sentence=card["full_sentence"], _game=self, **fields)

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
