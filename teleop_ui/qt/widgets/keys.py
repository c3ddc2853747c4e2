"""The keyboard's bindings, and the same keys on screen for the mouse to hold."""

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QHBoxLayout, QWidget

from teleop_ui.qt.widgets.button import Button

BINDINGS: dict[int, str] = {
    Qt.Key_Up: "up",
    Qt.Key_Down: "down",
    Qt.Key_Left: "left",
    Qt.Key_Right: "right",
    Qt.Key_W: "up",
    Qt.Key_S: "down",
    Qt.Key_A: "left",
    Qt.Key_D: "right",
    Qt.Key_Q: "spin_left",
    Qt.Key_E: "spin_right",
    Qt.Key_Shift: "fine",
    Qt.Key_Control: "twist",
    Qt.Key_Space: "trigger",
    Qt.Key_Return: "confirm",
    Qt.Key_Enter: "confirm",
    Qt.Key_N: "decline",
    Qt.Key_F: "finish",
    Qt.Key_Escape: "stop",
    Qt.Key_R: "release",
    Qt.Key_C: "creep",
    Qt.Key_T: "take_over",
    Qt.Key_U: "lift",
    Qt.Key_V: "away",
    Qt.Key_H: "high",
    Qt.Key_L: "low",
    Qt.Key_P: "pass_on",
    Qt.Key_O: "on_site",
    Qt.Key_X: "next_camera",
    Qt.Key_Plus: "zoom_in",
    Qt.Key_Equal: "zoom_in",
    Qt.Key_Minus: "zoom_out",
    **{Qt.Key_0 + number: f"number_{number}" for number in range(1, 10)},
}
CAPS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "spin_left": "Q",
    "spin_right": "E",
    "fine": "Shift",
    "creep": "C",
    "trigger": "Space",
}
_LETTER_AT = {  # By the scan codes of X11 and Wayland.
    first + place: ord(letter)
    for first, row in ((24, "QWERTYUIOP"), (38, "ASDFGHJKL"), (52, "ZXCVBNM"))
    for place, letter in enumerate(row)
}


def action_of(event: QKeyEvent) -> str | None:
    """On a layout without Latin letters, a letter key counts by its place."""
    foreign = event.text().isalpha() and not event.text().isascii()
    return BINDINGS.get(_LETTER_AT.get(event.nativeScanCode(), 0) if foreign else event.key())


class KeyStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.buttons = {action: Button("", cap) for action, cap in CAPS.items()}
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for button in self.buttons.values():
            row.addWidget(button)

    def follow(self, legend: dict[str, str], held: frozenset[str], enabled: bool) -> None:
        self.setEnabled(enabled)
        for action, button in self.buttons.items():
            button.setVisible(action in legend)
            button.setText(legend.get(action, ""))
            button.light(action in held)
