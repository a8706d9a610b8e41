"""What a command prints, as an object."""

from __future__ import annotations

import html
import importlib.util
import json
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from .arguments import Path, encode

if TYPE_CHECKING:
    import pandas

_PREVIEW_ROWS = 100
# A cell has little room, so the table comes first and the plots are left out.
_IN_A_CELL = (
    "<base target=_blank><style>header .brand, .figures, .overview { display: none }"
    "main { padding: 0.5rem 1rem } h1 { font-size: 1.3rem } h2 { margin-top: 1rem }"
    "header p { display: inline; font-size: 0.85rem } header p::after { content: ' ' }"
    "</style><main>"
)


def require_pandas() -> None:
    if importlib.util.find_spec("pandas") is None:
        raise ModuleNotFoundError("frames need pandas. Run `pip install pandas`", name="pandas")


def framed(page: str, height: int) -> str:
    """A whole page inside a notebook's, where neither one's styles reach the other."""
    return (
        f'<iframe srcdoc="{html.escape(page.replace("<main>", _IN_A_CELL, 1))}" '
        'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" title="implicata" '
        f'style="width: 100%; height: {height}px; border: 0; resize: vertical"></iframe>'
    )


class Report:
    """A result. The fields of the command's JSON are its attributes, as in `report.refuting`.

    Its length is that of its main table. It prints as text, and shows as a page in a notebook.
    """

    def __init__(
        self,
        native: _native.Report,
        records: str | None = None,
        remake: Callable[[str], _native.Report] | None = None,
    ) -> None:
        self._native, self._records, self._remake = native, records, remake

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(self.render("json")))

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        # A notebook probes for names that start with an underscore, and must not cost a rendering.
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"this report has no field {name!r}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __len__(self) -> int:
        return self._native.rows()

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return self._native.start(4000)

    def _repr_html_(self) -> str | None:
        return framed(self._native.preview(_PREVIEW_ROWS), 600)

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return self._fields

    def _for(self, format: str) -> _native.Report:
        # Edits are checked before they are written, and Listeria makes its lists from the rules.
        is_special = format in ("quickstatements", "listeria")
        return self._remake(format) if self._remake and is_special else self._native

    def render(self, format: str = "text") -> str:
        """The report in any format of the command, such as "csv", "latex" or "quickstatements"."""
        return self._for(format).render(encode(format))

    def save(self, path: Path, format: str | None = None) -> None:
        """Writes the report. By default the file's extension gives the format."""
        if format is None and os.fspath(path).lower().endswith((".qs", ".quickstatements")):
            format = "quickstatements"
        self._for(format or "").save(path, encode(format))

    def to_pandas(self) -> pandas.DataFrame:
        """Its main table, with the columns of the CSV. `attrs["notes"]` says what it covers."""
        require_pandas()
        import numpy
        import pandas

        columns = {}
        for heading, kind, data, texts in [] if self._records else self._native.columns():
            values = numpy.frombuffer(data, dtype=kind)
            if texts is not None:
                values = numpy.fromiter(texts, object, len(texts)).repeat(values)
            # Naming the type spares pandas a look at every text.
            columns[heading] = pandas.Series(values, dtype=values.dtype, copy=False)
        records = self._fields[self._records] if self._records else columns
        frame = pandas.DataFrame(records, copy=False)
        frame.attrs["notes"] = self._native.preamble()
        return frame


class Lattice(Report):
    """A concept lattice, which shows as a drawing in a notebook."""

    def _repr_html_(self) -> None:
        return None

    def _repr_svg_(self) -> str:
        return self.render("svg")
