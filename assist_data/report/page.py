"""A report, built from top to bottom. Every value given to it is shown as text."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import jinja2

from assist_data.output import new_file
from assist_data.report.figures import data_uri, styled_figure


def show(value: object) -> str:
    """A value for people: numbers to three significant digits, a dash for none."""
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return f"{value:.0f}" if 999 < abs(float(value)) < 1e9 else f"{value:.3g}"
    return str(value)


class Page:
    """`simulated` puts a notice at the top: True for everyone, or the ids of simulated people."""

    def __init__(
        self, title: str, subtitle: str = "", *, simulated: bool | Sequence[str] = False
    ) -> None:
        self._head = {"title": title, "subtitle": subtitle, "simulated": simulated}
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        """Start a section, which the list at the top links to."""
        self._blocks.append({"kind": "heading", "text": text, "id": f"s{len(self._blocks)}"})

    def text(self, text: str) -> None:
        self._blocks.append({"kind": "text", "text": text})

    def notice(self, text: str) -> None:
        """A warning that must not be missed."""
        self._blocks.append({"kind": "notice", "text": text})

    def bullets(self, items: Iterable[str]) -> None:
        self._blocks.append({"kind": "bullets", "lines": list(items)})

    def facts(self, facts: Mapping[str, object]) -> None:
        """A row of headline figures, by label."""
        self._blocks.append({"kind": "facts", "facts": {k: show(v) for k, v in facts.items()}})

    def table(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        caption: str = "",
        *,
        folded: bool = False,
    ) -> None:
        """A table. One that is `folded` opens with a click on its caption."""
        values = list(rows)
        numeric = [any(isinstance(row[i], Real) for row in values) for i in range(len(columns))]
        cells = [[show(value) for value in row] for row in values]
        block = {"columns": columns, "rows": cells, "numeric": numeric, "folded": folded}
        self._blocks.append({"kind": "table", "caption": caption, **block})

    @contextmanager
    def figure(
        self, caption: str, rows: int = 1, columns: int = 1, *, height_in: float = 3.4, **grid: Any
    ) -> Iterator[list[Any]]:
        """Yield a flat list of matplotlib axes, and embed what is drawn on them.

        `grid` goes to `Figure.subplots`. Pass users' text through `figures.plain`.
        """
        with styled_figure(height_in) as figure:
            yield list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
            self._blocks.append({"kind": "figure", "caption": caption, "uri": data_uri(figure)})

    def html(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        return environment.get_template("page.html").render(blocks=self._blocks, **self._head)

    def write(self, path: Path) -> None:
        with new_file(path) as file:
            file.write(self.html())
