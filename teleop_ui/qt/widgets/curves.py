"""Learning curves: each operator's estimated productivity at each choice, and what they earned."""

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QTransform

from teleop_ui.qt.widgets.canvas import CENTRE, RIGHT, Brush, Canvas, polygon, text_width
from teleop_ui.qt.widgets.theme import faded
from teleop_ui.supervisor.summary import Chart, Curve

STROKES = (Qt.SolidLine, Qt.DashLine, Qt.DotLine, Qt.DashDotLine, Qt.DashDotDotLine, Qt.SolidLine)
SHAPES = (
    ((-4, -4), (4, -4), (4, 4), (-4, 4)),
    ((0, -5), (5, 4), (-5, 4)),
    ((0, -5), (5, 0), (0, 5), (-5, 0)),
    ((0, 5), (5, -4), (-5, -4)),
    ((5, 0), (-4, 5), (-4, -5)),
    ((-5, 0), (4, 5), (4, -5)),
)


class Curves(Canvas[tuple[Chart, ...]]):
    def __init__(self) -> None:
        super().__init__((), "Learning curves")
        self.setMinimumSize(300, 170)

    def draw(self, brush: Brush, box: QRectF) -> None:
        brush.card(box)
        key = "score/s at each choice: line and band, estimate ± 1 sd; marks, earned"
        brush.heading(box, "Learning", key)
        if not self.state:
            brush.text(box, "Curves begin with the first choice.", 13, brush.theme.muted, CENTRE)
            return
        width = (box.width() - 16) / len(self.state)
        for number, chart in enumerate(self.state):
            _chart(brush, QRectF(width * number + 52, 52, width - 56, box.height() - 100), chart)
        _legend(brush, QRectF(14, box.bottom() - 26, box.width() - 28, 20), self.state[0].curves)


def _chart(brush: Brush, area: QRectF, chart: Chart) -> None:
    theme = brush.theme
    points = [point for curve in chart.curves for point in (*curve.estimates, *curve.rewards)]
    first = min((point[0] for point in points), default=1)
    last = max(max((point[0] for point in points), default=1), first + 1)
    top = 1.25 * max((point[1] for point in points if point[1] > 1e-9), default=0.04)
    brush.text(area.adjusted(0, -22, 0, -area.height()), chart.title, 12, bold=True)
    for share in (0.0, 0.5, 1.0):
        y = area.bottom() - share * area.height()
        brush.fillRect(QRectF(area.left(), y, area.width(), 1), theme.edge)
        brush.text(
            QRectF(area.left() - 46, y - 8, 42, 16), f"{share * top:.2g}", 10, theme.muted, RIGHT
        )
    to_screen = QTransform().translate(area.left() + 8, area.bottom())
    to_screen.scale((area.width() - 16) / (last - first), -area.height() / top).translate(-first, 0)
    for choice in {first, (first + last) // 2, last}:
        x = to_screen.map(QPointF(choice, 0)).x()
        brush.text(QRectF(x - 20, area.bottom() + 4, 40, 14), str(choice), 10, theme.muted, CENTRE)
    for curve in chart.curves:
        _curve(brush, curve, to_screen, top)


def _curve(brush: Brush, curve: Curve, to_screen: QTransform, top: float) -> None:
    colour = brush.theme.series[curve.style]

    def along(sigmas: float) -> list[tuple[float, float]]:
        return [(x, min(max(y + sigmas * sd, 0.0), top)) for x, y, sd in curve.estimates]

    brush.ink(None, fill=faded(colour, 28))
    brush.drawPolygon(to_screen.map(polygon([*along(1), *reversed(along(-1))])))
    brush.ink(colour, 2, style=STROKES[curve.style])
    brush.drawPolyline(to_screen.map(polygon(along(0))))
    for x, reward in curve.rewards:
        _mark(brush, to_screen.map(QPointF(x, max(reward, 0.0))), curve.style, colour)


def _mark(brush: Brush, at: QPointF, style: int, colour: QColor) -> None:
    brush.ink(brush.theme.card, 1, colour)
    brush.drawPolygon(polygon(SHAPES[style]).translated(at))


def _legend(brush: Brush, strip: QRectF, curves: tuple[Curve, ...]) -> None:
    x, y = strip.left(), strip.center().y()
    for curve in curves:
        colour = brush.theme.series[curve.style]
        brush.ink(colour, 2, style=STROKES[curve.style])
        brush.drawLine(QPointF(x, y), QPointF(x + 22, y))
        _mark(brush, QPointF(x + 30, y), curve.style, colour)
        width = min(text_width(curve.name, 11), strip.width() / len(curves) - 46)
        brush.text(QRectF(x + 39, strip.top(), width, strip.height()), curve.name, 11)
        x += width + 50
