"""Qt panels, worked as a person would: they look before they click."""

import time

from PyQt5.QtWidgets import QApplication

from teleop_ui.aim import SETTLE_S
from teleop_ui.qt.widgets import aim


def look(panel):
    """Paint the panel, and have each of its controls note where it is."""
    panel.refresh()
    QApplication.processEvents()
    for each in panel.findChildren(aim.Aim):
        each.look()


def settle(panel):
    """Let the panel be on show for long enough to take clicks, without waiting for it."""
    look(panel)
    ahead_s = aim.monotonic() - time.monotonic() + SETTLE_S
    aim.monotonic = lambda: time.monotonic() + ahead_s
