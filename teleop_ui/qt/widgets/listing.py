"""Paints a list of lines, and a table."""

import html
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from PyQt5.QtCore import QEvent, QRect, QRectF
from PyQt5.QtGui import QFontMetrics, QHelpEvent, QMouseEvent
from PyQt5.QtWidgets import QToolTip

from teleop_ui.qt.widgets.aim import Aim, Target
from teleop_ui.qt.widgets.button import ButtonView
from teleop_ui.qt.widgets.canvas import (
    CENTRE,
    LEFT,
    MAX_TEXT,
    RIGHT,
    WRAPPED,
    Brush,
    Canvas,
    text_width,
)
from teleop_ui.qt.widgets.theme import font
from teleop_ui.qt.widgets.wires import Wires
from teleop_ui.screen.parts import Cell, Line, Lines, Table

SIGN_PX = 20
RELEASE_PX, RELEASE_HEIGHT_PX = 122, 26
ROW_PX, HEAD_PX = 40, 34
NAME_PX, COLUMN_PX, WIDEST_PX = 150, 70, 130


class LinesView(Canvas[Lines]):
    """Lines that wrap, so that no reason is cut short."""

    def __init__(self, part: Lines, wires: Wires) -> None:
        super().__init__(part, wires)
        self.buttons: dict[str, ButtonView] = {}
        self._heights: list[int] = []
        self._aim = Aim(self, self._targets)

    def restated(self) -> None:
        lines, button = self.state.lines, self.state.button
        self._heights = [_height(line, self.width()) for line in lines]
        self.setMinimumHeight(sum(self._heights))
        boxes = zip(lines, self._targets(), strict=True)
        tops = {line.release: target.box.top() for line, target in boxes if line.release}
        for key in self.buttons.keys() - tops.keys():
            self.buttons[key].hide()
            self.buttons.pop(key).deleteLater()
        for key, top in tops.items():
            if button and key not in self.buttons:
                part = replace(button, values=(key,))
                self.buttons[key] = ButtonView(part, self.wires, RELEASE_HEIGHT_PX)
                self.buttons[key].setParent(self)
            if view := self.buttons.get(key):
                view.setGeometry(self.width() - RELEASE_PX - 4, top, RELEASE_PX, RELEASE_HEIGHT_PX)
                view.show()

    def _targets(self) -> list[Target[str]]:
        rows = zip(self.state.lines, self._heights, accumulate(self._heights), strict=True)
        return [
            Target(QRect(0, bottom - height, self.width(), height), line.rover)
            for line, height, bottom in rows
        ]

    def resizeEvent(self, event: QEvent) -> None:
        self.restated()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if rover := self._aim.at(event.pos()):
            self.wires.named.emit(rover)

    def draw(self, brush: Brush, box: QRectF) -> None:
        theme, seen, y = brush.theme, self.visibleRegion().boundingRect(), 0
        if not self.state.lines:
            brush.text(box, self.state.when_empty, 13, theme.muted, WRAPPED)
        for line, height in zip(self.state.lines, self._heights, strict=True):
            if y + height >= seen.top() and y <= seen.bottom():
                colour, (left, width, aside) = theme.tones[line.tone], _columns(line, self.width())
                brush.text(QRectF(0, y, SIGN_PX, 16), line.sign, 13, colour, bold=True)
                body = QRectF(left, y, width, height)
                ink = theme.muted if line.minor else None
                brush.text(body, line.text, 13, ink, WRAPPED, bold=line.heading)
                brush.text(
                    QRectF(box.width() - aside - 4, y, aside, 16), line.aside, 12, colour, RIGHT
                )
            y += height


def _columns(line: Line, width: int) -> tuple[int, int, int]:
    """Where the text starts, its width, and the aside's."""
    left = SIGN_PX if line.sign else 0
    aside = min(text_width(line.aside, 12), width * 3 // 4) if line.aside else 0
    aside = RELEASE_PX if line.release else aside
    return left, max(width - left - aside - 10, 20), aside


@lru_cache(maxsize=4096)
def _height(line: Line, width: int) -> int:
    room = QRect(0, 0, _columns(line, width)[1], 0)
    text = " ".join(line.text[:MAX_TEXT].split())
    metrics = QFontMetrics(font(13, line.heading))
    height = int(metrics.boundingRect(room, WRAPPED, text).height())
    return max(height, RELEASE_HEIGHT_PX if line.release else 0) + 6


class TableView(Canvas[Table]):
    """Each cell has a value, and under it how fresh or how certain that is."""

    def restated(self) -> None:
        table = self.state
        width = NAME_PX + self._least_px() * (len(table.heads) - 1)
        self.setMinimumSize(width, HEAD_PX + ROW_PX * len(table.rows))

    def event(self, event: QEvent) -> bool:
        """A cell too narrow for its words shows them all as a tool tip."""
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.ToolTip):
            return bool(super().event(event))
        row = (event.y() - HEAD_PX) // ROW_PX
        column = max(int((event.x() - NAME_PX) // self._column_px()) + 1, 0)
        if 0 <= row < len(self.state.rows) and column < len(self.state.heads):
            cell = self.state.rows[row][column]
            tip = f"<b>{html.escape(cell.text)}</b><br>{html.escape(cell.below)}"
            QToolTip.showText(event.globalPos(), tip, self)
        return True

    def _column_px(self) -> float:
        share = (self.width() - NAME_PX) / max(len(self.state.heads) - 1, 1)
        return max(min(share, WIDEST_PX), self._least_px())

    def _least_px(self) -> int:
        """A column is wide enough for its head."""
        heads = (head.partition("\n")[0] for head in self.state.heads[1:])
        widest = max((text_width(head, 11, bold=True) + 8 for head in heads), default=0)
        return min(max(widest, COLUMN_PX), WIDEST_PX)

    def draw(self, brush: Brush, box: QRectF) -> None:
        table, theme, seen = self.state, brush.theme, self.visibleRegion().boundingRect()
        if not table.rows:
            brush.text(box, table.when_empty, 13, theme.muted, WRAPPED)
            return
        width = self._column_px()
        spans = [(0.0, float(NAME_PX))]
        spans += [(NAME_PX + width * n, width) for n in range(len(table.heads) - 1)]
        for head, (x, span) in zip(table.heads, spans, strict=False):
            first, _, second = head.partition("\n")
            flags = CENTRE if x else LEFT
            brush.text(QRectF(x, 0, span, 16), first, 11, flags=flags, bold=True)
            brush.text(QRectF(x, 15, span, 16), second, 11, theme.muted, flags)
        for number, row in enumerate(table.rows):
            y = HEAD_PX + ROW_PX * number
            if y + ROW_PX >= seen.top() and y <= seen.bottom():
                brush.fillRect(QRectF(0, y, box.width() - 4, 1), theme.edge)
                for cell, (x, span) in zip(row, spans, strict=True):
                    _cell(brush, QRectF(x, y + 3, span, 18), cell, CENTRE if x else LEFT)


def _cell(brush: Brush, box: QRectF, cell: Cell, flags: int) -> None:
    colour = None if cell.tone == "plain" else brush.theme.tones[cell.tone]
    brush.text(box, cell.text, 13, colour, flags, bold=True)
    brush.text(box.translated(0, 17), cell.below, 11, colour or brush.theme.muted, flags)
