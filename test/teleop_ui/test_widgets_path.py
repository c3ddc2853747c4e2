"""The path mode in the Qt panel."""

import math
import os
from dataclasses import replace

import pytest

from assist_common.pose import Pose
from assist_common.records import RobotShape
from support.panel_rig import ConsoleRig, frame

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.importorskip("PyQt5.QtWidgets", reason="needs PyQt5")
pytest.importorskip("pytestqt", reason="needs pytest-qt")

from PyQt5.QtCore import QPoint, Qt

from support.qt_rig import settle
from teleop_ui.qt.widgets.operator_panel import OperatorPanel

DOWNWARDS = RobotShape(
    length_m=0.4,
    width_m=0.3,
    pixels=(8, 4),
    lens=(1.0, 1.0, 3.5, 1.5),
    camera_pose=(0.0, 0.0, 1.0, 0.0, math.pi / 2, 0.0),
)


def test_the_buttons_fit_a_small_window_and_a_click_on_the_picture_lands_on_the_ground(qtbot):
    rig = ConsoleRig()
    rig.lease()
    rig.show(tickets=(replace(rig.board.tickets[0], mode="path", modes=("path", "drive")),))
    qtbot.addWidget(panel := OperatorPanel(rig.console))
    panel.resize(1000, 670)
    panel.show()
    rig.settle()
    for news in (Pose(stamp_s=rig.now_s), DOWNWARDS):
        rig.seat.hear(news, "r1")
    rig.console.on_frame(frame(rig.now_s, 8, 4))
    settle(panel)
    settle(panel)
    keys, camera = panel.body.part("keys"), panel.body.part("camera")
    assert panel.width() == 1000
    assert all(keys.rect().contains(button.geometry()) for button in keys.views.values())
    eighth = camera.width() // 8  # One pixel of the picture, which is 1 m.
    qtbot.mouseClick(camera, Qt.LeftButton, pos=camera.rect().center() - QPoint(2 * eighth, eighth))
    assert rig.console.mode.draft.path.points == pytest.approx((1, 2), abs=0.06)
