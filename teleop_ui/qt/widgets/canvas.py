"""The base of every drawn widget. All text goes through QPainter, so it is never markup."""

import math
from collections.abc import Sequence
from typing import Generic, TypeVar

from PIL import Image
from PyQt5.QtCore import QRectF, QSizeF, Qt
from PyQt5.QtGui import QColor, QFontMetrics, QImage, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QFrame, QScrollArea, QWidget

from teleop_ui.qt.widgets.theme import DARK, faded, font, theme_of
from teleop_ui.qt.widgets.wires import Wires

S = TypeVar("S")
LEFT = int(Qt.AlignLeft | Qt.AlignVCenter)
RIGHT = int(Qt.AlignRight | Qt.AlignVCenter)
CENTRE = int(Qt.AlignCenter)
WRAPPED = int(Qt.AlignLeft | Qt.AlignTop) | int(Qt.TextWordWrap)
MAX_TEXT = 2000
RADIUS = 8.0


class Brush(QPainter):
    """A painter with the widget's theme and the strokes that the panels share."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self.theme = theme_of(widget)
        self.setRenderHint(QPainter.Antialiasing)

    def ink(
        self,
        line: QColor | None,
        width: float = 1.0,
        fill: QColor | None = None,
        dashes: Sequence[float] = (),
    ) -> None:
        pen = QPen(Qt.NoPen)
        if line is not None:
            pen = QPen(line, width, Qt.SolidLine, Qt.RoundCap, Qt.RoundJoin)
            pen.setDashPattern(dashes)
        self.setPen(pen)
        self.setBrush(Qt.NoBrush if fill is None else fill)

    def card(self, box: QRectF, fill: QColor | None = None, edge: QColor | None = None) -> None:
        self.ink(edge or self.theme.edge, 1.0, fill or self.theme.card)
        self.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)

    def text(
        self,
        box: QRectF,
        text: str,
        size: int = 13,
        colour: QColor | None = None,
        flags: int = LEFT,
        *,
        bold: bool = False,
    ) -> None:
        """One line, cut short with an ellipsis, unless the flags wrap it."""
        self.setFont(font(size, bold))
        self.setPen(colour or self.theme.text)
        text = " ".join(text[:MAX_TEXT].split())
        if not flags & Qt.TextWordWrap:
            text = self.fontMetrics().elidedText(text, Qt.ElideRight, math.ceil(box.width()))
        self.drawText(box, flags, text)

    def heading(self, box: QRectF, title: str, aside: str = "") -> None:
        strip = QRectF(box.left() + 12, box.top() + 6, box.width() - 24, 20)
        self.text(strip, title.upper(), 11, self.theme.muted, bold=True)
        rest = strip.adjusted(text_width(title.upper(), 11, bold=True) + 8, 0, 0, 0)
        self.text(rest, aside, 12, self.theme.muted, RIGHT)

    def chip(self, x: float, y: float, text: str, tone: str = "plain", size: int = 12) -> float:
        """A label that reads over any picture. Returns the x at which another may follow."""
        box = QRectF(x, y, text_width(text, size, bold=True) + 18, size + 12)
        self.ink(None, fill=faded(DARK.window, 205) if tone == "plain" else DARK.colour(tone))
        self.drawRoundedRect(box, 6, 6)
        self.text(box, text, size, DARK.text if tone == "plain" else DARK.window, CENTRE, bold=True)
        return float(box.right()) + 6

    def picture(self, box: QRectF, picture: Image.Image) -> None:
        """An RGB picture, as large as fits."""
        target = QRectF(box.topLeft(), QSizeF(*picture.size).scaled(box.size(), Qt.KeepAspectRatio))
        target.moveCenter(box.center())
        pixels, (width, height) = picture.tobytes(), picture.size
        image = QImage(pixels, width, height, 3 * width, QImage.Format_RGB888)
        self.setRenderHint(QPainter.SmoothPixmapTransform)
        self.drawImage(target.toRect(), image.convertToFormat(QImage.Format_RGB32))


class Canvas(QWidget, Generic[S]):
    """Draws a value, and repaints only when it is given a different one."""

    def __init__(self, state: S, wires: Wires) -> None:
        super().__init__()
        self.state, self.wires = state, wires
        self._displayed = False

    def display(self, state: S) -> None:
        if state != self.state or not self._displayed:
            self.state, self._displayed = state, True
            self.restated()
            self.update()

    def restated(self) -> None:
        """Runs when the state has changed."""

    def draw(self, brush: Brush, box: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        brush = Brush(self)
        try:
            self.draw(brush, QRectF(self.rect()))
        finally:
            brush.end()


def scrolled(content: QWidget) -> QScrollArea:
    """A frameless scroll area, through which the card behind shows."""
    scroll = QScrollArea()
    scroll.setWidget(content)
    scroll.setWidgetResizable(True)
    scroll.setFrameShape(QFrame.NoFrame)
    scroll.setFocusPolicy(Qt.NoFocus)
    for part in (content, scroll.viewport()):
        part.setAutoFillBackground(False)
    return scroll


def text_width(text: str, size: int, *, bold: bool = False) -> int:
    return int(QFontMetrics(font(size, bold)).horizontalAdvance(text[:MAX_TEXT])) + 1
