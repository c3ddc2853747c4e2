"""A status as the banner at the top of a screen."""

from collections.abc import Mapping
from dataclasses import replace

from teleop_ui import words
from teleop_ui.screen.parts import Banner, Button, row
from teleop_ui.words import Status


def banner(status: Status, buttons: Mapping[str, Button], subject: str = "") -> Banner:
    aim = str(hash((status.shown, subject)))
    return Banner(
        status.tone,
        status.sign,
        status.title,
        status.detail,
        row("actions", *(replace(buttons[action], aim=aim) for action in status.actions)),
        "" if status.seconds is None else words.clock(status.seconds),
        round(status.share, 2),
        status.alarm,
    )
