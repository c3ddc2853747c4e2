"""The rover's simulated hardware: the drive, the position fix, the scanner and the arm."""

import math
from dataclasses import replace

from assist_common import robot_topics, topics
from assist_common.bus.part import Host, Part
from assist_common.link.readings import SCAN
from assist_common.pose import Pose
from assist_common.records import ToolCommand, ToolState
from assist_common.seeds import generator
from assist_common.standard import Velocity
from assist_common.subtasks import current_subtask
from assist_sim.rover.arm import Arm
from assist_sim.rover.drive import HEADING_ERROR_RAD, POSE_ERROR_M, WATCHDOG_S, Drive, PoseError
from assist_sim.rover.scanner import Scanner
from assist_sim.site import site_for

TICK_S = 0.05
REPEAT_S = 0.1
IDLE_REPEAT_S = 0.5


class BaseNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        rover = self.mission.rover(self.host.setting("rover", "rover_1", "The rover's id."))
        self._rover = rover.id
        self._site = site_for(self.mission)
        self._error = PoseError(generator(self.mission.seed, rover.id, "pose"))
        self._drive = Drive()
        self._arm = Arm()
        self._truth_s = math.inf
        self._tool_heard_s = math.inf
        self._sent = (0.0, 0.0)
        self._sent_s = -math.inf
        self._send_wheels = self.bus.publisher(topics.WHEELS.of(rover.id))
        self._send_odometry = self.bus.publisher(topics.ODOM.of(rover.id))
        self._scanner: Scanner | None = None
        if rover.scanner:
            noise = generator(self.mission.seed, rover.id, "scan")
            self._scanner = Scanner(self._site.obstacles, f"{rover.id}/base_link", noise)
            self._send_scan = self.bus.publisher(SCAN.of(rover.id))
        self._send_tool = self.bus.publisher(topics.TOOL_STATE.of(rover.id))
        self.bus.subscribe(robot_topics.cmd_vel(rover), self._on_velocity)
        self.bus.subscribe(topics.TRUTH.of(rover.id), self._on_truth)
        self.bus.subscribe(topics.TOOL_COMMAND.of(rover.id), self._on_tool_command)
        if rover.arm:
            self.bus.subscribe(topics.WORK_AREA.of(rover.id), self._on_work_area)
        self.bus.subscribe(topics.CONTROL.of(rover.id), self._arm.on_control)
        self.bus.subscribe(
            topics.PLAN.of(rover.id), lambda plan: self._arm.on_subtask(current_subtask(plan))
        )
        self.bus.every(TICK_S, self._tick)
        self._tick()

    def close(self) -> None:
        self._send_wheels(Velocity())

    def _on_velocity(self, velocity: Velocity) -> None:
        self._drive.command(velocity.speed_mps, velocity.turn_rps, self.bus.steady_s())
        self._turn_wheels()

    def _on_tool_command(self, command: ToolCommand) -> None:
        self._tool_heard_s = self.bus.steady_s()
        self._arm.on_command(command, self.now_s())

    def _on_work_area(self, state: ToolState) -> None:
        if news := self._arm.pass_on(state):
            self._send_tool(news)

    def _on_truth(self, pose: Pose) -> None:
        if not math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
            return
        self._drive.roll(self._site.softness_at(pose.x_m, pose.y_m), pose.stamp_s - self._truth_s)
        self._truth_s = pose.stamp_s
        east_m, north_m, turn_rad = self._error.at(pose.x_m, pose.y_m, pose.stamp_s)
        self._send_odometry(
            replace(
                pose,
                x_m=pose.x_m + east_m,
                y_m=pose.y_m + north_m,
                yaw_rad=math.remainder(pose.yaw_rad + turn_rad, math.tau),
                frame=f"{self._rover}/odom",
                child_frame=f"{self._rover}/base_link",
                variance_m2=POSE_ERROR_M**2 / 2,
                variance_rad2=HEADING_ERROR_RAD**2 / 2,
            )
        )
        if self._scanner:
            self._send_scan(self._scanner.scan(pose))
        if state := self._arm.report(self.now_s()):
            self._send_tool(state)

    def _tick(self) -> None:
        if self.bus.steady_s() - self._tool_heard_s > WATCHDOG_S:
            self._tool_heard_s = math.inf
            self._arm.on_command(ToolCommand(), self.now_s())
        self._turn_wheels()

    def _turn_wheels(self) -> None:
        steady_s = self.bus.steady_s()
        wheels = self._drive.wheels(steady_s)
        repeat_s = REPEAT_S if any(wheels) else IDLE_REPEAT_S
        if wheels != self._sent or steady_s - self._sent_s >= repeat_s:
            self._sent, self._sent_s = wheels, steady_s
            self._send_wheels(Velocity(speed_mps=wheels[0], turn_rps=wheels[1]))
