"""The agent on a robot's ROS graph. ROS has a thread of its own, so no picture holds up a stop."""

import asyncio
import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any, TypeVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

import assist_msgs.msg
import assist_robot.agent.finding as finding
from assist_common import records, topics
from assist_common.bus.base import Bus, End, Timer
from assist_common.bus.loop import Mailbox
from assist_common.convert import message_field
from assist_common.errors import InputError
from assist_common.link.crossings import DOWN, UP, Care
from assist_common.mission.team import Rover
from assist_common.ros.bus import RosBus
from assist_common.ros.node import RosHost, ros_running
from assist_common.ros.services import RosServices
from assist_common.topics import Topic
from assist_robot.action_node import ActionNode
from assist_robot.agent.account import store
from assist_robot.agent.core import ROUTER, Agent, Nodes
from assist_robot.agent.dialler import Dialler

T = TypeVar("T")
DISCOVERY_S = 1.5
SURVEY_S = 2.0


class _Ros(threading.Thread):
    def __init__(self, robot: str, mailbox: Mailbox) -> None:
        super().__init__(daemon=True)
        self.mailbox, self.leaving = mailbox, False
        self.node = Node(ROUTER, start_parameter_services=False)
        self.bus, self.executor = RosBus(self.node), SingleThreadedExecutor()
        self.services = RosServices(
            self.node,
            lambda hear, news: mailbox.loop.call_soon_threadsafe(mailbox.call, hear, news),
        )
        action = ActionNode(RosHost(Node("help_action", start_parameter_services=False)))
        for node in (self.node, action.node):
            self.executor.add_node(node)
        video = [each.topic for each in UP.values() if each.care is Care.VIDEO]
        down = [each.topic for each in DOWN.values() if not each.programs]
        told: list[Topic[Any]] = [
            topics.BOARD,
            topics.STOPS,
            *(each.topic for each in DOWN.values()),
        ]
        inner = *video, *down, topics.LINKS, topics.AUTONOMY_VELOCITY
        self.unpublished = {topic.of(robot).name for topic in inner}
        self.unheard = self.unpublished | {topic.of(robot).name for topic in told}

    def run(self) -> None:
        try:
            while not self.leaving:
                self.executor.spin_once()
        except Exception as error:
            self.mailbox.failure = error

    def close(self) -> None:
        self.leaving = True
        self.executor.wake()
        self.join()
        self.executor.shutdown()


class _GraphBus:
    """The agent's own bus, widened to ROS. What only the service may say is not heard from ROS."""

    def __init__(self, ros: _Ros, own: Bus) -> None:
        self._ros, self._own = ros, own
        self._writers, self._readers = ros.bus.branch(), ros.bus.branch()
        self.now_s, self.steady_s = own.now_s, own.steady_s

    def publisher(self, topic: Topic[T]) -> Callable[[T], None]:
        near = self._own.publisher(topic)
        if topic.name in self._ros.unpublished:
            return near
        far = self._writers.publisher(topic)

        def publish(record: T) -> None:
            far(record)
            near(record)

        return publish

    def subscribe(self, topic: Topic[T], hear: Callable[[T], object], every_s: float = 0) -> None:
        readers, mailbox = self._readers, self._ros.mailbox

        def deliver(record: T) -> None:
            if readers is self._readers:
                mailbox.call(hear, record)

        if topic.name not in self._ros.unheard:
            readers.subscribe(
                topic, lambda r: mailbox.loop.call_soon_threadsafe(deliver, r), every_s
            )
        self._own.subscribe(topic, hear, every_s)

    def every(self, period_s: float, call: Callable[[], object]) -> Timer:
        return self._own.every(period_s, call)

    def branch(self) -> "_GraphBus":
        return _GraphBus(self._ros, self._own.branch())

    def close(self) -> None:
        """A subscription is destroyed by the thread that may be waiting on it."""
        self._own.close()
        self._writers.close()
        self._ros.executor.create_task(self._readers.close)
        self._readers = self._ros.bus.branch()

    def resolve(self, name: str) -> str:
        return self._ros.bus.resolve(name)

    def publishers(self, name: str) -> list[End]:
        return self._ros.bus.publishers(name)

    def listeners(self, name: str) -> list[End]:
        return self._ros.bus.listeners(name)

    def published_by(self, node: str) -> dict[str, list[str]]:
        return self._ros.bus.published_by(node)


class _Survey:
    """Finds the robot's topics, also those that come later, and remembers them."""

    def __init__(self, ros: _Ros, dialler: Dialler) -> None:
        self._ros, self._file = ros, dialler.folder / finding.FOUND_FILE
        self.rover = finding.plain_entry(dialler.robot)
        if self._file.exists():
            self.rover = finding.read_entry(self._file, dialler.robot)

    def look(self) -> bool:
        """Whether there is news."""
        node, before = self._ros.node, self.rover
        named: list[Any] = node.get_topic_names_and_types()
        published = {name: kinds for name, kinds in named if node.count_publishers(name)}
        self.rover = finding.found(before, published, self._ros.bus)
        if self.rover != before or not self._file.exists():
            with suppress(InputError):
                store(self._file, finding.entry_text(self.rover).encode())
        return self.rover != before


def _check_messages() -> None:
    for name, kind in vars(records).items():
        if not is_dataclass(kind):
            continue
        message = getattr(assist_msgs.msg, name, None)
        built = message.get_fields_and_field_types().keys() if message else None
        if built != {message_field(each.name) for each in fields(kind)}:
            raise InputError(
                f"assist_msgs in {assist_msgs.__path__[0]} is of another release, as its {name} "
                "differs; build it from this release with colcon, and source that workspace"
            )


def run_agent(
    dialler: Dialler, given: Rover | None, log: Callable[[str], object], alive: Callable[[], object]
) -> None:
    """Until SIGINT or SIGTERM. With no entry `given`, it finds one. `alive` is called often."""

    async def run(signals: list[int]) -> None:
        nodes = Nodes()
        (ros := _Ros(dialler.robot, nodes.mailbox("ros"))).start()

        def tell(rover: Rover) -> Rover:
            log("\n  ".join([f"{rover.id} has", *finding.account_of(rover, ros.bus)]))
            return rover

        def look_again(survey: _Survey) -> None:
            if survey.look():
                agent.describe(tell(survey.rover))

        def ended() -> bool:
            alive()
            return bool(signals)

        try:
            await asyncio.sleep(DISCOVERY_S)
            if (rover := given) is None:
                (survey := _Survey(ros, dialler)).look()
                rover = survey.rover
                nodes.bus("survey").every(SURVEY_S, partial(look_again, survey))
            agent = Agent(nodes, dialler, tell(rover), log, partial(_GraphBus, ros), ros.services)
            gc.freeze()  # A full collection of what was imported would hold a command up.
            await agent.run(ended)
        finally:
            ros.close()

    _check_messages()
    with ros_running() as signals:
        asyncio.run(run(signals))
