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
    """Refill only on a change, and keep the choice, so that nothing shifts under the pointer.

    A choice that has gone leaves the box empty, and never slides to another item.
    """
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != list(items.items()):
        chosen, first = box.currentData(), box.count() == 0
        box.clear()
        for key, text in items.items():
            box.addItem(text, key)
        box.setCurrentIndex(0 if first else box.findData(chosen))
