"""Drop-down lists of things that come and go."""

from PyQt5.QtWidgets import QComboBox

from teleop_ui.qt.widgets.theme import font


def choice_box(name: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setFont(font(13))
    box.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
    return box


def fill(box: QComboBox, items: dict[str, str]) -> None:
    """Refill only on a change, and keep the choice, so that nothing shifts under the pointer."""
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != list(items.items()):
        chosen = box.currentData()
        box.clear()
        for key, text in items.items():
            box.addItem(text, key)
        box.setCurrentIndex(max(box.findData(chosen), 0))
