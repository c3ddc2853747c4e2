"""Robots are built against these fields, and Humble's bags hold no definitions of their own."""

from pathlib import Path

import pytest

from assist_common.resources import resource

LINES = Path(__file__).with_name("released_messages.txt").read_text().splitlines()
RELEASED = dict(line.split(": ") for line in LINES if not line.startswith("#"))


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_message_keeps_its_fields(name):
    lines = resource("assist_msgs", "msg", f"{name}.msg").read_text().splitlines()
    fields = [" ".join(words) for line in lines if (words := line.partition("#")[0].split())]
    assert fields == RELEASED[name].split(", "), "new data travels in a new message"
