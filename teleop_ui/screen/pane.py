"""A part that is drawn: a camera, a map, a work area, a chart or a picture."""

from dataclasses import dataclass, field
from typing import Literal

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.sensors import Backdrop, Point
from teleop_ui.trail import Window

NIGHT = "#12151a"


@dataclass(frozen=True)
class Mark:
    """`points` are in the units of the pane's window, with +y up.

    line      open, through the points
    polygon   closed, through the points
    circle    round the point, of `radius` but at least `radius_px`
    cloud     round the point, fading as a Gaussian whose deviation is a third of `radius`
    dots      one at each point, `width_px` across
    label     `text` at each point
    tag       `text` at the point, on a dark ground

    A colour is #rrggbb, or one of the theme's: a tone, text, ground, edge, or s0 to s5 for series.
    """

    kind: Literal["line", "polygon", "circle", "cloud", "dots", "label", "tag"]
    points: tuple[Point, ...]
    line: str = ""
    fill: str = ""
    width_px: float = 1.5
    pixels: tuple[Point, ...] = ()  # If given, its points lie this far from the first of `points`.
    radius: float = 0.0
    radius_px: float = 0.0
    opacity: float = 1.0  # Of the fill.
    dashes: tuple[float, ...] = ()  # On and off, in widths.
    halo: bool = False  # A dark edge, so that it reads over any picture.
    pinned: bool = False  # Its origin is near the pane's lower left corner, wherever the window is.
    text: str = ""
    size_px: int = 12
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True)
class Chip:
    text: str
    tone: str = "plain"
    minor: bool = False  # A phone leaves it out.


@dataclass(frozen=True)
class Feed:
    """A camera. A page is sent its frames beside the view, under the name `source`."""

    source: str
    frame: Frame | Packed | None


@dataclass(frozen=True)
class Pane:
    """Its pictures lie under its marks, and those under its words."""

    name: str
    label: str  # For a screen reader.
    share: int = 1
    fill: str = NIGHT  # Empty for no ground and no frame.
    feed: Feed | None = None
    photo: Packed | None = None
    backdrop: Backdrop | None = None
    window: Window = field(default_factory=lambda: Window(half_m=1.0))
    stretched: bool = False  # The window fills the pane. Otherwise it stays square.
    aspect: float = 0.0  # If given, the window is a picture of this width by height, as it fits.
    marks: tuple[Mark, ...] = ()
    high: tuple[Chip, ...] = ()
    low: tuple[Chip, ...] = ()
    notice: str = ""
    fault: str = ""  # It dims the rest.
    insets: tuple["Pane", ...] = ()
    action: str = ""  # Of a click on an inset.
    steerable: bool = False  # Press and pull, as on a joystick.
    picking: bool = False  # A click gives a point in its window.
    zoomable: bool = False
    height_px: int = 0  # Fixed, if given.
