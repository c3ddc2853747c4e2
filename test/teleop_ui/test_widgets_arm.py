"""The arm mode in the Qt panel."""

import os

import pytest

from support.arm_console import ArmConsole

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.importorskip("PyQt5.QtWidgets", reason="needs PyQt5")
pytest.importorskip("pytestqt", reason="needs pytest-qt")

from PyQt5.QtCore import QEvent, QPoint, Qt
from PyQt5.QtGui import QKeyEvent

from support.qt_rig import settle
from teleop_ui.qt.widgets.operator_panel import OperatorPanel

CYRILLIC_EL, PLACE_OF_K = 0x41B, 45


def test_the_arms_keys_work_on_a_russian_layout_and_a_click_is_a_step(qtbot):
    rig = ArmConsole()
    qtbot.addWidget(panel := OperatorPanel(rig.console))
    panel.resize(1000, 670)
    panel.show()
    settle(panel)
    rig.settle()
    rig.console.attend(True)
    settle(panel)
    keys, wrist = panel.body.part("keys"), panel.body.part("wrist")
    assert panel.width() == 1000
    assert all(keys.rect().contains(button.geometry()) for button in keys.views.values())
    key = CYRILLIC_EL, Qt.NoModifier, PLACE_OF_K, 0, 0, chr(CYRILLIC_EL)
    panel.keyPressEvent(QKeyEvent(QEvent.KeyPress, *key))
    assert rig.command.jog == (0, 0, 1, 0, 0, 0)
    panel.keyReleaseEvent(QKeyEvent(QEvent.KeyRelease, *key))
    assert not any(rig.command.jog)
    quarter = QPoint(wrist.width() // 4, 0)
    qtbot.mouseClick(wrist, Qt.LeftButton, pos=wrist.rect().center() + quarter)
    qtbot.keyClick(panel, Qt.Key_Return)
    assert rig.command.target == pytest.approx((0.6, -0.25, 0.3), abs=0.01)
