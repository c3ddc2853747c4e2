"""The look of every plot. Series differ by dash and marker as well as by colour."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

WIDTH_IN = 9.6
# Okabe and Ito's palette, which people with colour blindness can tell apart; yellow comes last.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#b8ad1f")
GREY = "#8a8f98"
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
def styled_figure(height_in: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The tables show such names whole.
        yield Figure(figsize=(WIDTH_IN, height_in), constrained_layout=True)


def data_uri(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode("ascii")
