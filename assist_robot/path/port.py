"""One robot's paths on its topics."""

from collections.abc import Callable
from dataclasses import replace

from assist_common import robot_topics
from assist_common.bus.base import Bus
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.readers import LaserReader, laser
from assist_common.records import DrawnPath, PathReport, RoverInfo
from assist_common.sensors import Scan
from assist_common.states import PathFault
from assist_robot.path.keeper import PathKeeper
from assist_robot.path.nav2_topics import FOLLOW, FOLLOW_FAULT


class PathPort:
    """The odometry and the scan are heard in full only while a path runs."""

    def __init__(
        self, bus: Bus, rover: Rover, keeper: PathKeeper, send: Callable[[PathReport], None]
    ) -> None:
        self._rover, self._keeper, self._send = rover, keeper, send
        self._bus, self._senses = bus.branch(), bus.branch()
        self._scans: LaserReader | None = None
        self._listening = False
        self._told: object = None
        self._stretch = DrawnPath()
        self._to_nav2 = FOLLOW.of(rover.id)
        self._send_stretch = self._bus.publisher(self._to_nav2) if rover.autonomy_topic else None

    def close(self) -> None:
        self._tell_nav2(DrawnPath())
        self._leave()
        self._bus.close()

    def survey(self, *, looped: bool) -> None:
        """`nav2_help` listens only while Nav2 serves FollowPath. A loop echoes our output."""
        heard = self._send_stretch and self._bus.listeners(self._to_nav2.name)
        self._keeper.has_nav2 = bool(heard) and not looped

    def publish_change(self) -> None:
        run, report = self._keeper.run, self._keeper.report
        if run and not self._listening:
            self._listen()
        elif self._listening and not run:
            self._leave()
        self._tell_nav2(run.stretch if run else DrawnPath())
        if self._told != (gist := report and (report.lease_id, report.number, report.state)):
            self._told = gist
            self.repeat()

    def repeat(self) -> None:
        if report := self._keeper.report:
            self._send(replace(report, stamp_s=self._bus.now_s()))

    def _tell_nav2(self, stretch: DrawnPath) -> None:
        if self._send_stretch and stretch != self._stretch:
            self._stretch = stretch
            self._send_stretch(stretch)

    def _listen(self) -> None:
        rover, self._listening = self._rover, True
        self._senses.subscribe(robot_topics.odom(rover), self._hear_pose)
        if rover.scan_topic:
            info = RoverInfo(scan_topic=rover.scan_topic, scan_pose=rover.scan_pose or ())
            self._scans = LaserReader(self._bus, laser(info), self._hear_scan)
        if self._keeper.has_nav2:
            self._senses.subscribe(FOLLOW_FAULT.of(rover.id), self._hear_fault)

    def _leave(self) -> None:
        self._senses.close()
        if self._scans:
            self._scans.close()
        self._scans, self._listening = None, False

    def _hear_pose(self, pose: Pose) -> None:
        if run := self._keeper.run:
            run.hear_pose(pose, self._bus.steady_s())

    def _hear_scan(self, scan: Scan) -> None:
        if run := self._keeper.run:
            run.hear_scan(scan, self._bus.steady_s())

    def _hear_fault(self, fault: PathReport) -> None:
        if self._stretch.points and fault.path.token == self._stretch.token:
            self._keeper.give_up(PathFault.FOLLOWER, fault.reason)
