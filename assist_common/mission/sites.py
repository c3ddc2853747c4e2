"""The `sites` section: the places where a fleet works."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from assist_common.errors import InputError
from assist_common.settings import Name, Text


@dataclass(frozen=True, kw_only=True)
class FleetSite:
    id: Name
    name: Text = ""
    time_zone: Text = "UTC"
    map_tiles: Text = ""  # An address with {z}, {x} and {y}, for robots that have a NavSatFix.

    map_credit: Text = ""  # What their provider wants shown with them.

    def __post_init__(self) -> None:
        whole = all(f"{{{name}}}" in self.map_tiles for name in "zxy")
        if self.map_tiles and not (whole and re.match(r"https?://[^/{\s]+/\S+$", self.map_tiles)):
            raise InputError(
                "map_tiles: expected an address such as https://tiles.example/{z}/{x}/{y}.png"
            )
        try:
            ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(
                f"time_zone: {self.time_zone!r} is not known; give a name such as Europe/Berlin"
            ) from None
