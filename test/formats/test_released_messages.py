"""A bag that Humble's `ros2 bag record` made holds no definitions, only its format's number.

So each format's messages are kept in assist_data/bag/formats. Running this file writes today's.
"""

import hashlib

from assist_common.records import FORMAT_VERSION
from assist_data.bag.codec import FORMATS, todays_format

TODAYS = FORMATS / f"{FORMAT_VERSION}.txt"
RELEASED = {1: "2a2828048f4925a6"}  # Add each format when it is released.


def test_todays_messages_are_kept():
    assert TODAYS.read_text() == todays_format(), (
        f"if format {FORMAT_VERSION} has been released, raise FORMAT_VERSION; "
        "then run ./assist setup --exec python test/formats/test_released_messages.py"
    )


def test_no_released_format_changes():
    assert set(range(1, FORMAT_VERSION)) <= set(RELEASED)
    for version, digest in RELEASED.items():
        assert hashlib.sha256((FORMATS / f"{version}.txt").read_bytes()).hexdigest()[:16] == digest


if __name__ == "__main__":
    TODAYS.write_text(todays_format())
