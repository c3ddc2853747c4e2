"""A part of the stack as a ROS node, with parameters and a quiet exit."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from assist_common.bus.part import SWITCH_S, Host, LoopPart, Number, Part
from assist_common.errors import AssistError, InputError
from assist_common.pulse import Sign
from assist_common.ros.bus import RosBus
from assist_common.ros.executor import Executor
from assist_common.ros.services import RosServices
from assist_common.ros.wire import RosWire
from assist_common.settings import Range

T = TypeVar("T")
ROS_TURN_S = 0.004  # The longest that a flood of messages may keep a key press waiting.


class RosHost(Host):
    def __init__(self, node: Node) -> None:
        self.node = node
        self.name, self.bus = node.get_fully_qualified_name(), RosBus(node)
        self.wire, self.services = RosWire(node), RosServices(node)

    def setting(self, name: str, default: T, description: str) -> T:
        descriptor = ParameterDescriptor(description=description, read_only=True)
        value: T = self.node.declare_parameter(name, default, descriptor).value
        return value

    def tunable(
        self,
        name: str,
        default: Number,
        limits: Range,
        description: str,
        take: Callable[[Number], None],
    ) -> None:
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

        self.node.add_on_set_parameters_callback(hear)
        try:
            self.node.declare_parameter(name, default, descriptor)
        except ParameterException:
            wanted = f"a number such as {default}, from {limits.low:g} to {limits.high:g}"
            raise InputError(f"{name}: expected {wanted}") from None

    def show(self, name: str, value: float) -> None:
        self.node.set_parameters([Parameter(name, value=value)])

    def log(self, text: str) -> None:
        self.node.get_logger().warning(text)


class RosPart(Part):
    """A part that needs more of ROS than the bus, such as actions or raw messages."""

    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        self.node, self.ros = host.node, RosBus(host.node)

    def step(self, executor: Executor) -> None:
        """One turn of the main loop. It must return within a fraction of a second."""
        _spin(executor)


def _spin(executor: Executor) -> None:
    executor.run_next(0.2)


def _take_turns(part: LoopPart, executor: Executor) -> None:
    done = executor.run_ready(ROS_TURN_S)
    part.loop.run_until_complete(asyncio.sleep(0))  # So that a key waits for only one of the two.
    turn_s = part.turn()
    part.loop.run_until_complete(asyncio.sleep(turn_s if done else 0.001))


def _step_of(part: Part) -> Callable[[Executor], None]:
    if isinstance(part, LoopPart):
        sys.setswitchinterval(SWITCH_S)
        return partial(_take_turns, part)
    return part.step if isinstance(part, RosPart) else _spin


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


def run_node(name: str, make: Callable[[RosHost], Part], pause_s: float = 0.0) -> int:
    """Spin until SIGINT, SIGTERM or the part's own `exit_status`, and return the exit status."""
    try:
        with ros_running() as signals:
            part = make(RosHost(node := Node(name)))
            step = _step_of(part)
            gc.freeze()  # A full collection of what was imported would hold a command up.
            executor = Executor(node, pause_s)
            try:
                while not signals and part.exit_status is None:
                    part.pulse.beat()
                    step(executor)
            finally:
                part.pulse.send(Sign.ENDING)
                part.close()
                executor.shutdown()
                node.destroy_node()
    except AssistError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    return part.exit_status or 0
