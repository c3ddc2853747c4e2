"""A report, built from top to bottom. Every value given to it is shown as text."""

import base64
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jinja2

from assist_common.errors import AssistError, InputError
from assist_common.progress import shown, step
from assist_common.resources import resource
from assist_data.report.figures import styled_figure, svg_of
from assist_data.report.identity import identify
from assist_data.table import write_csv

_OWN_FILE = re.compile(r"figure_\d+\.svg|table_\d+\.csv")
_Drawings = Sequence[Callable[[], bytes]]


def _in_turn(drawings: _Drawings) -> list[bytes]:
    return [each() for each in shown(drawings, "drawing", "figures")]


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
    """`simulated` puts a notice at the top: True for everyone, or the ids of simulated people.

    The page ends with the version, `seed`, `inputs` (see `identity`) and `method`.
    """

    def __init__(
        self,
        title: str,
        subtitle: str = "",
        *,
        simulated: bool | Sequence[str] = False,
        seed: int | None = None,
        inputs: Iterable[Path | str | Future[str]] = (),
        method: str = "",
    ) -> None:
        version = ElementTree.parse(resource("assist_msgs", "package.xml")).findtext("version")
        self._inputs = [each if isinstance(each, Future) else identify(each) for each in inputs]
        self._making = [
            f"Version: assist {version}",
            f"Seed: {'none is used' if seed is None else seed}",
        ]
        self._method = [f"Method: {method}"] if method else []
        self._head = {"title": title, "subtitle": subtitle, "simulated": simulated}
        self._blocks: list[dict[str, Any]] = []
        self._undrawn: dict[str, Callable[[], bytes]] = {}
        self._figures: dict[str, bytes] = {}
        self._tables: dict[str, tuple[Sequence[str], list[Sequence[object]]]] = {}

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
        name = f"table_{len(self._tables) + 1}.csv"
        self._tables[name] = columns, values
        self._blocks.append({"kind": "table", "caption": caption, "file": name, **block})

    @contextmanager
    def figure(
        self, caption: str, rows: int = 1, columns: int = 1, *, height_in: float = 3.4, **grid: Any
    ) -> Iterator[list[Any]]:
        """Yield a flat list of matplotlib axes, and embed what is drawn on them.

        `grid` goes to `Figure.subplots`. Pass users' text through `figures.plain`.
        """
        number = len(self._figures) + len(self._undrawn) + 1
        with step(f"plotting figure {number}"), styled_figure(height_in) as figure:
            yield list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
        name = f"figure_{number}.svg"
        self._undrawn[name] = partial(svg_of, figure)
        self._blocks.append({"kind": "figure", "caption": caption, "file": name})

    def draw(self, run: Callable[[_Drawings], list[bytes]] = _in_turn) -> None:
        """The slow part of `html` and `write`. Call it first, to `run` the figures side by side."""
        if self._undrawn:
            self._figures.update(zip(self._undrawn, run([*self._undrawn.values()]), strict=True))
            self._undrawn.clear()

    def html(self, files: str = "") -> str:
        """The page is whole by itself. It links to the figures and tables in the folder `files`."""
        self.draw()
        svgs = {name: base64.b64encode(svg).decode() for name, svg in self._figures.items()}
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        template = environment.get_template("page.html")
        inputs = (f"Input: {each.result()}" for each in self._inputs)
        origin = [*self._making, *inputs, *self._method]
        return template.render(
            blocks=self._blocks, svgs=svgs, origin=origin, files=files, **self._head
        )

    def write(self, path: Path, *, replace: bool = False) -> None:
        """Write NAME.html and, in NAME_files, each figure as SVG and each table as CSV."""
        files = path.with_name(f"{path.stem}_files")
        if not replace and os.path.lexists(path):
            raise InputError(f"{path}: File exists; choose another output file")
        self.draw()
        try:
            files.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=files) as scratch:
                draft = Path(scratch)
                for name, svg in self._figures.items():
                    (draft / name).write_bytes(svg)
                for name, (columns, rows) in self._tables.items():
                    write_csv(draft / name, columns, rows)
                page = self.html(files.name).encode(errors="backslashreplace")
                (draft / "page").touch(0o600)  # A report may show physiology.
                (draft / "page").write_bytes(page)
                for old in [file for file in files.iterdir() if _OWN_FILE.fullmatch(file.name)]:
                    old.unlink()
                for name in (*self._figures, *self._tables):
                    (draft / name).replace(files / name)
                (draft / "page").replace(path)
        except OSError as error:
            raise AssistError(f"{path}: {error.strerror}; it was not written") from None
