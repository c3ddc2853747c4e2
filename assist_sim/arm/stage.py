"""Which props lie before a rover, and where."""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from assist_common.arm.kinematics import matrix_of, seven_of
from assist_common.pose import Pose
from assist_common.records import Subtask
from assist_sim.arm.layout import frame_of
from assist_tasks.props import Prop
from assist_tasks.registry import task_for

GONE_S = 0.5  # Without a sight of them, props count as cleared away.
ASK_AGAIN_S = 3.0
FIRST_LOOK_S = 2.0  # After a restart, for props that are already there.


class Stage:
    """It goes by what the simulator shows, so a lost request or a restart loses nothing.

    Times are on the mission clock.
    """

    def __init__(
        self, add: Callable[[str, tuple[Prop, ...]], None], remove: Callable[[], None]
    ) -> None:
        self._add, self._remove = add, remove
        self.subtask: Subtask | None = None  # The one in hand, if it has props.
        self._props: tuple[Prop, ...] = ()
        self._tag: str | None = None  # Of that attempt; None until a plan is heard.
        self._seen: Mapping[str, Sequence[float]] = {}
        self._seen_s = self._added_s = self._removed_s = -math.inf
        self._began_s = self._now_s = math.inf

    @property
    def laid_out(self) -> bool:
        return bool(self._props) and f"{self._tag}_0" in self._seen

    @property
    def looking(self) -> bool:
        """Whether what `see` would be given matters."""
        return bool(self._props or self._seen) or self._is_new

    @property
    def is_bare(self) -> bool:
        """Whether it is sure that no props of the attempt in hand are there."""
        return self._tag is not None and not self.laid_out and not self._is_new

    @property
    def _is_new(self) -> bool:
        return not self._now_s - self._began_s > FIRST_LOOK_S

    def take_up(self, subtask: Subtask | None) -> bool:
        """Returns whether this ends an attempt that had props."""
        tag = "" if subtask is None else _tag_of(subtask)
        if tag == self._tag:
            return False
        ended, self._tag, self._added_s = bool(self._props), tag, -math.inf
        self._props = task_for(subtask.task_type).props(subtask) if subtask else ()
        self.subtask = subtask if self._props else None
        return ended

    def see(self, links: Mapping[str, Sequence[float]]) -> None:
        """The links of the rover's props that the simulator has: seven numbers on the map."""
        if links:
            self._seen, self._seen_s = links, self._now_s

    def advance(self, now_s: float, *, rover_is_ready: bool) -> None:
        if self._now_s == math.inf:
            self._began_s = self._seen_s = now_s
        self._now_s = now_s
        if not self.is_bare:
            return
        may_add = rover_is_ready and now_s - self._added_s > ASK_AGAIN_S
        if self._seen and now_s - self._removed_s > ASK_AGAIN_S:
            self._removed_s = now_s
            self._remove()
        elif self._seen and now_s - max(self._seen_s, self._removed_s) > GONE_S:
            self._seen, self._removed_s = {}, -math.inf
        elif self._props and not self._seen and may_add:
            self._added_s = now_s
            self._add(self._tag or "", self._props)

    def poses(self, rover: Pose) -> tuple[float, ...]:
        """Seven numbers for each prop, in the rover's frame; none until they are laid out."""
        links = [self._seen.get(f"{self._tag}_{number}") for number in range(len(self._props))]
        inward = np.linalg.inv(frame_of(rover))
        found = [seven_of(inward @ matrix_of(link)) for link in links if link]
        return sum(found, ()) if len(found) == len(links) else ()


def _tag_of(subtask: Subtask) -> str:
    return f"prop{zlib.crc32(f'{subtask.id} {subtask.attempt}'.encode()):08x}"
