"""Holds the robot's last seconds for the recording. Nothing is sent until the recorder listens."""

from collections import deque
from collections.abc import Callable
from functools import partial

from assist_common import readers, robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.link.readings import compact
from assist_common.link.trace import PAST_S, Noted, trace_of
from assist_common.mission.team import Rover
from assist_common.records import RoverInfo, Trace
from assist_common.sensors import Scan
from assist_common.standard import Velocity

SCAN_S = 0.5
VELOCITY_S = 0.1  # Of the velocities in each such span, the last is kept.


class Tracer:
    """`graph` has the robot's laser, and `bus` what the router hears and says."""

    def __init__(self, bus: Bus, graph: Bus, send: Callable[[Trace], None]) -> None:
        self._bus, self._router, self._send = bus, bus.branch(), send
        self._laser = readers.Readers(graph, self._hear_scan, SCAN_S)
        self._scans: deque[tuple[float, Scan]] = deque(maxlen=round(PAST_S / SCAN_S))
        self._velocities: dict[bool, deque[tuple[float, Velocity]]] = {
            by_autonomy: deque(maxlen=round(PAST_S / VELOCITY_S)) for by_autonomy in (False, True)
        }
        self._rover: Rover | None = None
        self._live = False

    def follow(self, rover: Rover, *, busy: bool, wanted: bool) -> None:
        """Call it with each tick. During a request, scans and the base's velocity go up anyway."""
        if rover is not self._rover:
            self._listen(rover)
        self._live = busy and wanted
        if wanted:
            steady_s = self._bus.steady_s()
            notes = [Noted(steady_s - at_s, scan) for at_s, scan in self._scans]
            self._scans.clear()
            for by_autonomy, held in self._velocities.items():
                notes += [Noted(steady_s - at_s, each, by_autonomy) for at_s, each in held]
                held.clear()
            if notes := [note for note in notes if note.age_s < PAST_S]:
                self._send(trace_of(notes, self._bus.now_s()))

    def _listen(self, rover: Rover) -> None:
        self._rover = rover
        info = RoverInfo(scan_topic=rover.scan_topic or "", scan_pose=rover.scan_pose or ())
        self._laser.follow([(readers.laser(info), None)] if info.scan_topic else [])
        self._router.close()
        told, wished = robot_topics.cmd_vel(rover), topics.AUTONOMY_VELOCITY.of(rover.id)
        self._router.subscribe(told, partial(self._hear_velocity, False))
        self._router.subscribe(wished, partial(self._hear_velocity, True))

    def _hear_scan(self, scan: Scan, _: None) -> None:
        if not (self._live or scan.fault):
            self._scans.append((self._bus.steady_s(), compact(scan)))

    def _hear_velocity(self, by_autonomy: bool, velocity: Velocity) -> None:
        held, steady_s = self._velocities[by_autonomy], self._bus.steady_s()
        if by_autonomy or not self._live:
            if held and held[-1][0] // VELOCITY_S == steady_s // VELOCITY_S:
                held.pop()
            held.append((steady_s, velocity))
