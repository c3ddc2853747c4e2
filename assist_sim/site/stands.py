"""Where each rover of a fleet goes when it is sent to a place."""

import math
from itertools import chain, islice

from assist_sim.site.model import Place, Site

SPACING_M = 3.5  # A rover stops within 1 m of its goal, and needs 1.5 m to turn.
_CLEARANCE_M = 1.5
_STEEPEST_RAD = 0.3
_REACH = range(-12, 13)
_OFFSETS = sorted(((i, j) for i in _REACH for j in _REACH), key=lambda step: math.hypot(*step))


def stands(site: Site, index: int) -> dict[str, Place]:
    """The places of the mission's rover `index`. The first has the site's own."""
    return {name: _stand(site, place, index) for name, place in site.places.items()}


def _stand(site: Site, place: Place, index: int) -> Place:
    around = (Place(place.x + SPACING_M * i, place.y + SPACING_M * j) for i, j in _OFFSETS[1:])
    free = (
        spot
        for spot in around
        if site.clearance_at(*spot) > _CLEARANCE_M
        and not site.softness_at(*spot)
        and site.slope_at(*spot) < _STEEPEST_RAD
    )
    return next(islice(chain([place], free), index, None), place)
