"""Paints a group of parts. A widget stays for as long as its part is in the group."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from teleop_ui.qt.widgets.button import ButtonView
from teleop_ui.qt.widgets.canvas import Brush, Canvas, scrolled
from teleop_ui.qt.widgets.flow import FlowLayout
from teleop_ui.qt.widgets.listing import LinesView, TableView
from teleop_ui.qt.widgets.pane import PaneView
from teleop_ui.qt.widgets.theme import font
from teleop_ui.qt.widgets.wires import Wires
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import Bar, Button, Field, Group, Lines, Menu, Option, Part, Table, Text

CONTROL_PX = 34
SIZES = {"title": 28, "heading": 19, "large": 17, "strong": 15, "muted": 13, "aside": 13}
LAYOUTS = {"row": QHBoxLayout, "column": QVBoxLayout, "grid": QGridLayout}


class TextView(QLabel):
    def __init__(self, part: Text, wires: Wires) -> None:
        super().__init__(textFormat=Qt.PlainText)

    def display(self, part: Text) -> None:
        self.setText(part.text)
        self.setFont(font(SIZES[part.style], part.style in ("title", "heading", "strong")))
        if part.style == "aside":
            self.setAlignment(Qt.AlignRight | Qt.AlignVCenter)
            self.setMaximumHeight(CONTROL_PX)


class FieldView(QLineEdit):
    """It passes Enter and Esc on to the panel."""

    def __init__(self, part: Field, wires: Wires) -> None:
        super().__init__(maxLength=part.most, font=font(14), clearButtonEnabled=True)
        self._about: str | None = None
        self.setFixedHeight(CONTROL_PX)
        self.textChanged.connect(lambda text: wires.choices.update({part.name: text.strip()}))
        self.textChanged.connect(wires.written)
        wires.choices[part.name] = ""

    def display(self, part: Field) -> None:
        if part.about != self._about:
            self._about = part.about
            self.setText(part.text)
            self.setAccessibleName(part.label)
            self.setPlaceholderText(part.label)


class MenuView(QComboBox):
    """A choice that has gone leaves it empty, and never slides to another option."""

    def __init__(self, part: Menu, wires: Wires) -> None:
        super().__init__(accessibleName=part.label, font=font(13))
        self._wires = wires
        self._options: tuple[Option, ...] = ()
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda _: wires.chosen.emit())

    def display(self, part: Menu) -> None:
        if part.options != self._options:
            chosen, self._options = self.currentData(), part.options
            self.clear()
            for option in (Option("", part.blank or f"{part.label}…"), *part.options):
                self.addItem(option.text, option.id)
            self.setCurrentIndex(max(self.findData(chosen), 0))
        self._wires.choices[part.name] = self.currentData() or ""


class BarView(Canvas[Bar]):
    def restated(self) -> None:
        self.setFixedHeight(6)

    def draw(self, brush: Brush, box: QRectF) -> None:
        brush.fillRect(box, brush.theme.edge)
        box.setWidth(box.width() * self.state.filled)
        brush.fillRect(box, brush.theme.tones["info"])


class GroupView(Canvas[Group]):
    def __init__(self, part: Group, wires: Wires, button_px: int = CONTROL_PX) -> None:
        super().__init__(part, wires)
        self.views: dict[tuple[type, str], QWidget] = {}
        self._holders: dict[tuple[type, str], QWidget] = {}  # Each view, or what scrolls it.
        self._painters = dict(PAINTERS)
        self._painters[Button] = partial(ButtonView, height=button_px)
        self._box: Any = FlowLayout(self) if part.wraps else LAYOUTS[part.layout](self)
        self._box.setSpacing(3 if part.columns > 9 else 7)
        margins = (12, 30 if part.title else 8, 10, 8) if part.card else (0, 0, 0, 0)
        self._box.setContentsMargins(*((60, 30, 60, 24) if part.roomy else margins))
        if part.width_px:
            self.setFixedWidth(part.width_px)

    def part(self, name: str, *further: str) -> Any:
        """The widget of the first part of this name, or None. `further` names one in it."""
        for (_, own), view in self.views.items():
            if own == name:
                return view.part(*further) if further else view
            if isinstance(view, GroupView) and (found := view.part(name, *further)):
                return found
        return None

    def display(self, state: Group) -> None:
        """Its own pixels change only with its heading."""
        before, self.state = self.state, state
        if (before.title, before.aside, before.tone) != (state.title, state.aside, state.tone):
            self.update()
        self.setAccessibleName(state.title)
        parts = {(type(part), part.name): part for part in state.parts}
        if [*parts] != [*self.views]:
            self._arrange(parts)
        for index, (key, part) in enumerate(parts.items()):
            self.views[key].display(part)
            if state.layout != "grid":
                share = 1 if isinstance(part, Lines | Table) else getattr(part, "share", 0)
                self._box.setStretch(index, share)

    def draw(self, brush: Brush, box: QRectF) -> None:
        group, theme = self.state, brush.theme
        if group.card:
            edge = None if group.tone == "plain" else theme.tones[group.tone]
            brush.card(box, theme.tint(group.tone), edge)
            brush.heading(box, group.title, group.aside)

    def _arrange(self, parts: dict[tuple[type, str], Part]) -> None:
        for key, holder in [*self._holders.items()]:
            self._box.removeWidget(holder)
            if key not in parts:
                holder.hide()
                self._holders.pop(key).deleteLater()
        self.views = {key: self.views.get(key) or self._make(part) for key, part in parts.items()}
        for index, key in enumerate(parts):
            place = divmod(index, self.state.columns) if self.state.layout == "grid" else ()
            self._box.addWidget(self._holders[key], *place)
            self._holders[key].show()

    def _make(self, part: Part) -> QWidget:
        view, layout = self._painters[type(part)](part, self.wires), self.state.layout
        if layout == "grid":
            view.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        if isinstance(part, Text) and (part.share or layout == "column"):
            view.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
            view.setWordWrap(True)
            view.setAlignment(Qt.AlignTop if layout == "column" else Qt.AlignVCenter)
        long = isinstance(part, Lines | Table) or (isinstance(part, Text) and part.style == "large")
        self._holders[type(part), part.name] = scrolled(view) if long else view
        return view


PAINTERS: dict[type, Callable[[Any, Wires], QWidget]] = {
    Text: TextView,
    Field: FieldView,
    Menu: MenuView,
    Bar: BarView,
    Lines: LinesView,
    Table: TableView,
    Pane: PaneView,
    Group: GroupView,
}
