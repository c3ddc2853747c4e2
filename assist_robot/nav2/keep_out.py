"""The patches that operators mark, and the site memory's, as the mask of Nav2's keep-out filter."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from assist_common.bus.base import Bus
from assist_common.paths import Patch, patches_to_avoid
from assist_common.records import RobotShape, Spots
from assist_common.standard import Fields
from assist_common.topics import SHAPE, TO_AVOID, Delivery, Topic

CELL_M, MAX_CELLS = 0.05, 1000  # Patches that lie far apart get larger cells.
FORBIDDEN, DEAR = 100, 70  # Nav2 makes a cost of 254 of the first, and of 178 of the second.
MASK = "assist_keep_out/mask"


def mask_fields(patches: Mapping[Patch, int]) -> Fields:
    """A nav_msgs/OccupancyGrid. A cell has the highest value of the patches that touch it."""
    corners = [p.centre + way * p.radius_m * (1 + 1j) for p in patches for way in (-1, 1)] or [0j]
    low = complex(min(c.real for c in corners), min(c.imag for c in corners))
    size = complex(max(c.real for c in corners), max(c.imag for c in corners)) - low
    cell_m = max(CELL_M, size.real / MAX_CELLS, size.imag / MAX_CELLS)
    width, height = (max(math.ceil(side / cell_m), 1) for side in (size.real, size.imag))
    centres = low + cell_m * (np.arange(width) + 0.5 + 1j * (np.arange(height)[:, None] + 0.5))
    cells = np.zeros((height, width), np.int8)
    for patch, value in sorted(patches.items(), key=lambda each: each[1]):
        cells[np.abs(centres - patch.centre) <= patch.radius_m + cell_m / math.sqrt(2)] = value
    origin = {"position": {"x": low.real, "y": low.imag}}
    info = {"resolution": cell_m, "width": width, "height": height, "origin": origin}
    return {"header": {"frame_id": "map"}, "info": info, "data": cells.ravel().tolist()}


def _info_fields(mask: str) -> Fields:
    return {"type": 0, "filter_mask_topic": mask, "base": 0.0, "multiplier": 1.0}


class KeepOut:
    """Nav2 does not inflate a mask, so each patch grows by half the robot's width.

    Its filter redraws only the cells that other layers change, so a new mask calls `redraw`.
    """

    def __init__(self, bus: Bus, rover: str, redraw: Callable[[], object]) -> None:
        self._bus, self._redraw = bus, redraw
        self._sent: dict[Patch, int] | None = None
        self._patches: list[Patch] = []
        self._shape = RobotShape()
        bus.subscribe(SHAPE.of(rover), partial(setattr, self, "_shape"))
        grid, info = "nav_msgs/msg/OccupancyGrid", "nav2_msgs/msg/CostmapFilterInfo"
        self._send = bus.publisher(Topic(MASK, grid, Delivery.STATE, fields=mask_fields))
        topic = Topic("assist_keep_out/info", info, Delivery.STATE, fields=_info_fields)
        bus.publisher(topic)(bus.resolve(MASK))
        self._avoided: list[Patch] = []
        bus.subscribe(TO_AVOID.of(rover), self._hear_spots)
        self._publish()

    def add(self, patches: Sequence[Patch]) -> None:
        if new := [patch for patch in patches if patch not in self._patches]:
            self._patches += new
            self._publish()

    def clear(self) -> None:
        if self._patches:
            self._patches = []
            self._publish()

    def _hear_spots(self, news: Spots) -> None:
        """The mask is in the map's frame, so spots that are by odometry are left out."""
        mapped = tuple(spot for spot in news.spots if spot.frame == "map")
        self._avoided = patches_to_avoid(Spots(spots=mapped))
        self._publish()

    def _publish(self) -> None:
        values = dict.fromkeys(self._avoided, DEAR) | dict.fromkeys(self._patches, FORBIDDEN)
        wider_m = self._shape.width_m / 2
        mask = {Patch(p.centre, p.radius_m + wider_m): value for p, value in values.items()}
        if mask != self._sent:
            self._sent = mask
            self._send(mask)
            if self._bus.listeners(MASK):
                self._redraw()
