"""A question of an exploration, with its evidence."""

from __future__ import annotations

import html
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .report import Report, framed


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
    _check: Callable[[str], Report] = field(compare=False)

    @property
    def rule(self) -> str:
        """The rule as `Data.check` and `Game.accept` take it."""
        sides = [self.premise, self.conclusion]
        quoted = [", ".join('"' + own.replace('"', '""') + '"' for own in side) for side in sides]
        return " -> ".join(quoted)

    def __repr__(self) -> str:
        return f"{self.sentence} {self.supporting:,} for, {self.refuting:,} against."

    def _repr_html_(self) -> str:
        evidence = framed(self._check(self.rule).render("html"), 560)
        return f"<p><b>{html.escape(self.sentence)}</b></p>{evidence}"
