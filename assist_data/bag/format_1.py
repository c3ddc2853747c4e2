"""Which camera a robot had, in a bag of format 1: only its Fleet message tells.

The message is read by hand, because History must work where `rosbags` is not installed.
"""

import sqlite3
import struct
from typing import Any

# RoverInfo's fields: s is a string, S a list of strings, and the others are as in `struct`.
_ROVER_INFO = "s?sSSSssssddddd"
_ID, _CAMERA_TOPICS = 0, 3
_LATEST_FLEET = """
    SELECT name, data FROM messages JOIN topics ON topics.id = topic_id
    WHERE type = 'assist_msgs/msg/Fleet' AND timestamp <= ? ORDER BY timestamp DESC LIMIT 1
"""


def camera_ids(db: sqlite3.Connection, rover: str, until_s: float) -> list[int]:
    """The rows in the table of topics. The first release had no Fleet, and one fixed name."""
    pattern = f"*/{rover}/camera/image_raw"
    if fleet := db.execute(_LATEST_FLEET, [until_s * 1e9]).fetchone():
        name, data = fleet
        camera = _first_cameras(data).get(rover, "")
        pattern = camera if camera.startswith("/") else name.removesuffix("assist/fleet") + camera
    query = "SELECT id FROM topics WHERE name GLOB ? OR name GLOB ?"
    return [row[0] for row in db.execute(query, [pattern, f"{pattern}/compressed"])]


def _first_cameras(fleet: bytes) -> dict[str, str]:
    body, at = fleet[4:], 8  # After the header, and the stamp.

    def take(kind: str) -> Any:
        nonlocal at
        if kind == "S":
            return [take("s") for _ in range(take("I"))]
        code = f"{take('I')}s" if kind == "s" else kind
        at += 0 if kind == "s" else -at % struct.calcsize(code)
        (value,) = struct.unpack_from(f"<{code}", body, at)
        at += struct.calcsize(code)
        return value[:-1].decode(errors="replace") if kind == "s" else value

    try:
        rovers = [[take(kind) for kind in _ROVER_INFO] for _ in range(take("I"))]
    except struct.error:
        raise sqlite3.DataError("its list of robots is damaged") from None
    return {each[_ID]: each[_CAMERA_TOPICS][0] for each in rovers if each[_CAMERA_TOPICS]}
