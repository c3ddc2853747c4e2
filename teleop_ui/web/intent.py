"""All that a page can say. It names no topic and no sender."""

import json
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from assist_common.errors import InputError
from assist_common.settings import Range, Text, parse

MAX_BYTES = 8192
Numbers = Annotated[tuple[float, ...], Range(0, 32)]


@dataclass(frozen=True, kw_only=True)
class Intent:
    """`tick` is the last message that the page had seen when the person acted.

    echo      that message came
    drawn     picture `number` is on the screen, after the seconds of decoding in `values`;
              with `action` "lost", it could not be decoded
    look      `action` is the view on show, `text` the fleet's filter, and `texts` its site;
              the page decodes H.264 if `number` is 1
    focus     the page has the keyboard, if `number` is 1
    press     the key or button `number` went down, and means `action`
    release   it came up
    drag      `values` are the pull to the right and upwards
    pad       `values` and `buttons` are those of a sensor_msgs/Joy
    pick      `values` are a place in the window of the pane whose name is `action`
    write     `text` is the note being written
    stop      `text` is a rover, or empty for all; `action` is the view: "seat" or "fleet"
    order     `action` is a button of the supervisor's screen, and `texts` are its values
    study     `action` is the experimenter's: with a note's `text`, or a trial's `number`
    """

    do: Literal[
        "echo",
        "drawn",
        "look",
        "focus",
        "press",
        "release",
        "drag",
        "pad",
        "pick",
        "write",
        "stop",
        "order",
        "study",
    ]
    tick: int = 0
    number: int = 0
    action: Text = ""
    text: Annotated[str, Range(0, 1000)] = ""
    texts: Annotated[tuple[str, ...], Range(0, 4)] = ()
    values: Numbers = ()
    buttons: Numbers = ()


def read_intent(message: str) -> Intent:
    try:
        intent = parse(Intent, json.loads(message))
    except (ValueError, RecursionError):
        raise InputError("not JSON") from None
    texts = tuple(map(_sendable, intent.texts))
    return replace(
        intent, action=_sendable(intent.action), text=_sendable(intent.text), texts=texts
    )


def _sendable(text: str) -> str:
    """JSON can hold NUL and half a surrogate pair, and a ROS string cannot."""
    return text.encode(errors="replace").decode().replace("\0", " ")
