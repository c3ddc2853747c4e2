"""A site's STOP ALL. A router knows no sites, so each robot there gets a stop of its own by it."""

import uuid
from dataclasses import replace

from assist_common.records import Stop

_SCOPE = "site:"  # Begins the `rover` of a site's stop. No robot's id has a colon.
_ORIGIN = "sites-"  # Begins the origin of each robot's part in one.


def scope_of(site: str) -> str:
    return _SCOPE + site


def site_in(scope: str) -> str:
    """Empty if it is a robot, or all of them."""
    return scope.removeprefix(_SCOPE) if scope.startswith(_SCOPE) else ""


def part_for(rover: str, whole: Stop) -> Stop:
    """The same wherever it is made. It does not name the site, which the robot may leave."""
    digest = uuid.uuid5(uuid.NAMESPACE_OID, f"{whole.rover} {whole.origin}").hex
    return replace(whole, rover=rover, origin=_ORIGIN + digest)


def is_part(stop: Stop) -> bool:
    return stop.origin.startswith(_ORIGIN)
