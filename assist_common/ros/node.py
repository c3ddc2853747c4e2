"""What every node of the stack has: the mission, diagnostics, a pulse and a quiet exit."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterException
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from assist_common.errors import AssistError, InputError
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.model import Mission
from assist_common.pulse import RELOAD_STATUS, Sign
from assist_common.ros import wire
from assist_common.ros.pulse import NodePulse
from assist_common.settings import Range

T = TypeVar("T")
Number = TypeVar("Number", int, float)
COMPLAINT_S = 10.0
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class AssistNode(Node):
    """A node with the parameters `mission`, `out` and `service`, and a status on /diagnostics."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        path = self.setting("mission", "", "The mission file; empty for the default mission.")
        self._mission_file = Path(path) if path else default_mission_path()
        self.service = self.setting("service", False, "Never end, and follow the mission file.")
        self._mission_version = _version(self._mission_file)
        self.mission: Mission = read_mission(self._mission_file)
        self._out = self.setting("out", "", "The run's folder; empty for the current folder.")
        self.exit_status: int | None = None
        self._statuses: dict[str, Any] = {}
        self._complaints_s: dict[str, float] = {}
        self.pulse = NodePulse(self)
        self.diagnose("", OK, "running")
        wire.every(self, 1.0, self._publish_diagnostics)
        if self.service:
            wire.every(self, 0.5, self._follow_mission)

    @cached_property
    def out(self) -> Path:
        return Path(self._out).resolve()

    def setting(self, name: str, default: T, description: str) -> T:
        """Declare a ROS parameter that is read once, at start."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        value: T = self.declare_parameter(name, default, descriptor).value
        return value

    def tunable(
        self,
        name: str,
        default: Number,
        limits: Range,
        description: str,
        take: Callable[[Number], None],
    ) -> None:
        """Declare a ROS parameter that may change. `take` gets each value, the first too."""
        descriptor = ParameterDescriptor(description=description)
        bounds = {"from_value": type(default)(limits.low), "to_value": type(default)(limits.high)}
        if isinstance(default, int):
            descriptor.integer_range = [IntegerRange(**bounds, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(**bounds)]

        def hear(parameters: list[Any]) -> Any:  # rclpy has checked their types and ranges.
            for parameter in parameters:
                if parameter.name == name:
                    take(parameter.value)
            return SetParametersResult(successful=True)

        self.add_on_set_parameters_callback(hear)
        try:
            self.declare_parameter(name, default, descriptor)
        except ParameterException:
            wanted = f"a number such as {default}, from {limits.low:g} to {limits.high:g}"
            raise InputError(f"{name}: expected {wanted}") from None

    def now_s(self) -> float:
        return wire.mission_time_s(self)

    def diagnose(self, part: str, level: bytes, message: str, **fields: Any) -> None:
        """Set one part's status, with any more of its `fields`. A new problem is also logged."""
        before = self._statuses.get(part)
        if level != OK and (before is None or before.level != level):
            self.get_logger().warning(f"{part}: {message}" if part else message)
        name = f"{self.get_fully_qualified_name()}: {part}".removesuffix(": ")
        self._statuses[part] = DiagnosticStatus(level=level, name=name, message=message, **fields)

    def complain(self, part: str, message: str) -> None:
        """A warning about one event, which clears by itself when no more like it come."""
        self.diagnose(part, WARN, message)
        self._complaints_s[part] = time.monotonic()

    def forget(self, part: str) -> None:
        """Drop the status of a part that is gone."""
        self._statuses.pop(part, None)
        self._complaints_s.pop(part, None)

    def reload(self, mission: Mission) -> None:
        """A service has a new mission. `self.mission` is the old one until this returns.

        A node that cannot change in place leaves this as it is, and is started afresh.
        """
        self.exit_status = RELOAD_STATUS

    def step(self, executor: Executor) -> None:
        """One turn of the main loop. It must return within a fraction of a second."""
        executor.spin_once(timeout_sec=0.2)

    def close(self) -> None:
        """Runs once before the node ends, while it can still publish."""

    def _publish_diagnostics(self) -> None:
        for part, since_s in list(self._complaints_s.items()):
            if time.monotonic() - since_s > COMPLAINT_S:
                del self._complaints_s[part]
                self.diagnose(part, OK, "no recent problem")
        self.pulse.publish(list(self._statuses.values()), self.now_s())

    def _follow_mission(self) -> None:
        version = _version(self._mission_file)
        if version == self._mission_version:
            return
        self._mission_version = version
        try:
            mission = read_mission(self._mission_file)
            if mission != self.mission:
                self.reload(mission)
                self.mission = mission
        except AssistError as error:
            self.diagnose("mission", ERROR, f"the old mission stays: {error}")
        else:
            self.diagnose("mission", OK, "reloaded")


def _version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


@contextmanager
def ros_running() -> Iterator[list[int]]:
    """Yields a list that gains SIGINT and SIGTERM, which leave ROS up for a final stop."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield signals
    finally:
        rclpy.try_shutdown()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)


def run_node(make: Callable[[], AssistNode]) -> int:
    """Spin until SIGINT, SIGTERM or the node's own `exit_status`, and return the exit status."""
    os.umask(0o077)  # Journals, bags and physiology are for their owner alone.
    try:
        with ros_running() as signals:
            node = make()
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            try:
                while not signals and node.exit_status is None:
                    node.pulse.beat()
                    node.step(executor)
            finally:
                node.pulse.send(Sign.ENDING)
                node.close()
                executor.shutdown()
                node.destroy_node()
    except AssistError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    return node.exit_status or 0
