"""Records the run into `out`/bag."""

import struct
import sys
import time
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from operator import itemgetter
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy

from assist_common import topics
from assist_common.ros import wire
from assist_common.ros.node import ERROR, OK, AssistNode, run_node
from assist_common.topics import Delivery, Topic
from assist_data.bag.definitions import message_definition
from assist_data.bag.recorded import CLOCK, TRANSFORMS, recorded_topics
from assist_data.bag.writer import BagWriter, Channel, RecordingError

POLL_S = 0.1
FRAME_GAP_NS = 1_000_000_000  # One raw frame a second is already 0.8 GB an hour.
DEPTH = 1000


class _Unserved(ReentrantCallbackGroup):
    """Keeps subscriptions from the executor, which costs many times more a message than a poll."""

    def can_execute(self, entity: object) -> bool:
        return False


class Recorder(AssistNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        # Following /clock would wake the executor on every tick; `now_s` reads the recorded one.
        self.set_parameters([Parameter("use_sim_time", value=False)])
        self._mission_time_s = 0.0
        self._topics = recorded_topics(self.mission)
        if self._topics and find_spec("tf2_msgs"):
            self._topics += TRANSFORMS
        self._group = _Unserved()
        self._taps = [self._tap(topic) for topic in self._topics]
        self._writer = BagWriter(
            self.out / "bag",
            [
                Channel(
                    tap.topic_name, topic.type_name, _definition(topic.type_name), topic.delivery
                )
                for topic, tap in zip(self._topics, self._taps, strict=True)
            ],
        )
        self._polled_ns = self._framed_ns = time.time_ns()
        if self._topics:
            wire.every(self, POLL_S, self._poll)

    def now_s(self) -> float:
        return self._mission_time_s if self.mission.simulated_rovers else super().now_s()

    def close(self) -> None:
        if self._topics:
            time.sleep(2 * POLL_S)  # The other nodes' last words, such as the final stop.
            self._poll()
            self._writer.close()

    def _tap(self, topic: Topic[Any]) -> Any:
        usual = wire.QOS[topic.delivery]
        lossy = topic.delivery in (Delivery.STREAM, Delivery.LOSSY)
        qos = QoSProfile(
            depth=1 if _is_camera(topic) else DEPTH,
            durability=usual.durability,
            reliability=ReliabilityPolicy.BEST_EFFORT if lossy else usual.reliability,
        )
        kind = wire.message_type(topic.type_name)
        return self.create_subscription(
            kind, topic.name, lambda _: None, qos, callback_group=self._group, raw=True
        )

    def _poll(self) -> None:
        try:
            self._writer.write(sorted(self._take(), key=itemgetter(1)))
        except RecordingError as error:
            self.diagnose("bag", ERROR, str(error))
        else:
            self.diagnose("bag", OK, "recording")

    def _take(self) -> Iterator[tuple[int, int, bytes]]:
        since_ns, self._polled_ns = self._polled_ns, time.time_ns()
        frame_due = abs(self._polled_ns - self._framed_ns) >= FRAME_GAP_NS
        if frame_due:
            self._framed_ns = self._polled_ns
        for index, (topic, tap) in enumerate(zip(self._topics, self._taps, strict=True)):
            for _ in range(int(frame_due) if _is_camera(topic) else DEPTH):
                with tap.handle:
                    taken = tap.handle.take_message(tap.msg_type, True)
                if taken is None:
                    break
                data, info = taken
                if topic is CLOCK:
                    sec, nanosec = struct.unpack_from("<iI", data, 4)
                    self._mission_time_s = sec + nanosec * 1e-9
                # Cyclone gives no time of arrival, and a sender's clock may be far from ours.
                heard_ns = info["received_timestamp"] or info["source_timestamp"]
                yield index, min(max(heard_ns, since_ns), self._polled_ns), data


def _is_camera(topic: Topic[Any]) -> bool:
    return topic.type_name == topics.CAMERA.type_name


@cache
def _definition(type_name: str) -> str:
    return message_definition(
        type_name, lambda name: wire.message_type(name).get_fields_and_field_types()
    )


def main() -> int:
    return run_node(Recorder)


if __name__ == "__main__":
    sys.exit(main())
