"""The look of every plot. Series differ by dash and marker as well as by colour."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

WIDTH_IN = 9.6
MAX_VECTOR_POINTS = 5000
# Okabe and Ito's palette, which people with colour blindness can tell apart; yellow comes last.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#b8ad1f")
GREY = "#8a8f98"
BESIDE = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}  # For a legend.
_DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dv<>PX"
_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.prop_cycle": f"cycler('color', {list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "font.size": 9.5,
    "grid.color": "#e8eaed",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",  # The viewer draws the text, in any script that it has a font for.
    "svg.hashsalt": "assist",
    "text.usetex": False,
}


def plain(text: object, limit: int = 32) -> str:
    """A user's text as a label: never mathtext, never hidden from a legend, never too long."""
    shown = "".join(c if c.isprintable() else " " for c in str(text))
    if len(shown) > limit:
        shown = shown[: limit - 1] + "\N{HORIZONTAL ELLIPSIS}"
    return (" " if shown.startswith("_") else "") + shown.replace("$", r"\$")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def line_style(index: int) -> dict[str, Any]:
    """Keyword arguments of `plot` for the line of one series."""
    return {"color": colour(index), "linestyle": _DASHES[index % len(_DASHES)]}


def point_style(index: int) -> dict[str, Any]:
    """Keyword arguments of `plot` or `errorbar` for the points of one series."""
    return {"color": colour(index), "marker": _MARKERS[index % len(_MARKERS)], "linestyle": ""}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|.* natively")  # Only measured here.
        yield


@contextmanager
def styled_figure(height_in: float) -> Iterator[Figure]:
    with _styled():
        yield Figure(figsize=(WIDTH_IN, height_in), constrained_layout=True)


@_styled()
def svg_of(figure: Figure) -> bytes:
    """Dense marks go in as a picture, which keeps the file small."""
    for marks in figure.findobj(Collection):
        points = np.size(marks.get_offsets(), 0) + sum(map(len, marks.get_paths()))
        marks.set_rasterized(marks.get_rasterized() or points > MAX_VECTOR_POINTS)
    for line in figure.findobj(Line2D):
        line.set_rasterized(line.get_rasterized() or len(line.get_path()) > MAX_VECTOR_POINTS)
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return picture.getvalue()
