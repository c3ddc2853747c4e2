"""The input on a screen's parts, as it reaches their panel."""

from PyQt5.QtCore import QObject, pyqtSignal


class Wires(QObject):
    began = pyqtSignal()  # A button went down.
    clicked = pyqtSignal(str, tuple)  # With the action and its values.
    held = pyqtSignal(str)
    released = pyqtSignal(str)
    dragged = pyqtSignal(float, float)  # Right and up, 1 at a full pull.
    picked = pyqtSignal(float, float, str)
    written = pyqtSignal(str)  # A field's whole text.
    chosen = pyqtSignal()  # In a menu.
    named = pyqtSignal(str)  # A click on a line about this robot.

    def __init__(self) -> None:
        super().__init__()
        self.choices: dict[str, str] = {}  # Of each menu, and the text of each field.
