"""Records a run into `out`/bag, or a service into `out`/bags."""

import array
import struct
import time
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from operator import attrgetter
from typing import Any

from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from assist_common import topics
from assist_common.mission.model import Mission
from assist_common.ros import cdr
from assist_common.ros.bus import Unserved, qos_of
from assist_common.ros.messages import message_type
from assist_common.ros.node import RosHost, RosPart
from assist_common.standard import ERROR, OK, frame_of
from assist_common.topics import Delivery, Topic
from assist_data.bag import rotation
from assist_data.bag.channel import Channel, Message, rank_of
from assist_data.bag.definitions import message_definition
from assist_data.bag.names import stored_name
from assist_data.bag.recorded import TRANSFORMS, recorded_cameras, recorded_topics
from assist_data.bag.video import AroundRequests, to_jpeg
from assist_data.bag.writer import BagWriter, RecordingError

POLL_S = 0.1
MATCH_S = 2.0
DEPTH = 1000


class Recorder(RosPart):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        # Following /clock would wake the executor on every tick; `now_s` reads the recorded one.
        self.node.set_parameters([Parameter("use_sim_time", value=False)])
        self._mission_time_s = 0.0
        self._group = Unserved()
        self._taps: dict[Topic[Any], Any] = {}
        self._held: AroundRequests[Message] = AroundRequests()
        self._polled_ns, self._frame_due_s = time.time_ns(), 0.0
        channels = self._listen(self.mission)
        self._bag = (
            rotation.RotatingBags(self.out / rotation.FOLDER, channels, self.mission.record)
            if self.service
            else BagWriter(
                self.out / "bag", channels, max_bytes=self.mission.record.max_disk_gb * 1e9
            )
        )
        self.bus.every(POLL_S, self._poll)
        self.bus.every(MATCH_S, self._match_cameras)

    def now_s(self) -> float:
        return self._mission_time_s if self.mission.simulated_rovers else super().now_s()

    def reload(self, mission: Mission) -> None:
        self._poll()
        channels = self._listen(mission)
        self._held.keep_only(lambda frame: frame.channel in channels)
        if isinstance(self._bag, rotation.RotatingBags):
            self._bag.follow(channels, mission.record)

    def close(self) -> None:
        time.sleep(2 * POLL_S)  # The other nodes' last words, such as the final stop.
        self._poll()
        self._bag.close()

    def _listen(self, mission: Mission) -> list[Channel]:
        """A topic that stays keeps its subscription, so a reload loses none of its messages."""
        self._video = mission.record.video or ("requests" if self.service else "always")
        self._cameras = recorded_cameras(mission)
        self._topics = list(dict.fromkeys(recorded_topics(mission)))
        if self._topics and find_spec("tf2_msgs"):
            self._topics += TRANSFORMS
        wanted = dict.fromkeys(self._topics, DEPTH) | {topic: 1 for _, topic in self._cameras}
        for topic in self._taps.keys() - wanted.keys():
            self.node.destroy_subscription(self._taps.pop(topic))
        for topic, depth in wanted.items():
            if topic not in self._taps:
                self._tap(topic, depth, topic.delivery not in (Delivery.STREAM, Delivery.LOSSY))
        self._channels = {topic: self._channel(topic) for topic in wanted}
        return list(dict.fromkeys(self._channels.values()))

    def _channel(self, topic: Topic[Any]) -> Channel:
        name, type_name = self._taps[topic].topic_name, topic.type_name
        if self._is_packed_here(topic):  # Under the name that image_transport would give it.
            name, type_name = f"{name}/compressed", topics.COMPRESSED_CAMERA.type_name
        first = dict(reversed(self._cameras))
        views = tuple(rover for rover, camera in first.items() if camera == topic)
        return Channel(
            stored_name(name),
            type_name,
            _definition(type_name),
            topic.delivery,
            rank=rank_of(topic),
            view_of=views,
            gist=_stops_in if topic is topics.STOPS else None,
        )

    def _is_packed_here(self, topic: Topic[Any]) -> bool:
        return self._video != "raw" and topic.type_name == topics.CAMERA.type_name

    def _tap(self, topic: Topic[Any], depth: int, reliable: bool) -> None:
        qos = QoSProfile(
            depth=depth,
            durability=qos_of(topic, reading=True).durability,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        )
        kind = message_type(topic.type_name)
        self._taps[topic] = self.node.create_subscription(
            kind, topic.name, lambda _: None, qos, callback_group=self._group, raw=True
        )

    def _match_cameras(self) -> None:
        """A best-effort reader loses most large frames, and a reliable one needs such a writer."""
        for _, topic in self._cameras:
            tap = self._taps[topic]
            writers = self.node.get_publishers_info_by_topic(tap.topic_name)
            reliable = all(w.qos_profile.reliability == ReliabilityPolicy.RELIABLE for w in writers)
            if writers and reliable != (tap.qos_profile.reliability == ReliabilityPolicy.RELIABLE):
                self.node.destroy_subscription(tap)
                self._tap(topic, 1, reliable)

    def _poll(self) -> None:
        if not self._topics:
            return
        self._since_ns, self._polled_ns = self._polled_ns, time.time_ns()
        now_s = time.monotonic()
        messages = [*self._take_messages(now_s), *self._take_frames(now_s)]
        try:
            self._bag.write(sorted(messages, key=attrgetter("time_ns")))
        except RecordingError as error:
            problem = str(error)
        else:
            problem = self._bag.problem
        self.diagnose("bag", ERROR if problem else OK, problem or "recording")
        while isinstance(self._bag, rotation.RotatingBags) and self._bag.crowded_out:
            name = self._bag.crowded_out.popleft()
            self.complain("bags", f"{name} was deleted early, to keep within record.max_disk_gb")

    def _take(self, topic: Topic[Any], most: int) -> Iterator[Message]:
        tap, channel = self._taps[topic], self._channels[topic]
        for _ in range(most):
            with tap.handle:
                taken = tap.handle.take_message(tap.msg_type, True)
            if taken is None:
                return
            data, info = taken
            # Cyclone gives no time of arrival, and a sender's clock may be far from ours.
            heard_ns = info["received_timestamp"] or info["source_timestamp"]
            yield Message(channel, min(max(heard_ns, self._since_ns), self._polled_ns), data)

    def _take_messages(self, now_s: float) -> Iterator[Message]:
        for topic in self._topics:
            for message in self._take(topic, DEPTH):
                if topic is topics.CLOCK:
                    sec, nanosec = struct.unpack_from("<iI", message.data, 4)
                    self._mission_time_s = sec + nanosec * 1e-9
                elif topic is topics.BOARD and self._video == "requests":
                    board = deserialize_message(message.data, self._taps[topic].msg_type)
                    self._held.hear({ticket.request.rover for ticket in board.tickets}, now_s)
                yield message

    def _take_frames(self, now_s: float) -> Iterator[Message]:
        settings = self.mission.record
        if now_s >= self._frame_due_s:
            self._frame_due_s = max(self._frame_due_s, now_s - POLL_S) + 1 / settings.video_fps
            for rover, topic in self._cameras:
                for frame in self._frames_of(topic):
                    if self._video == "requests":
                        self._held.put(rover, frame, now_s)
                    else:
                        yield frame
        yield from self._held.take(now_s, settings.video_margin_s)

    def _frames_of(self, topic: Topic[Any]) -> Iterator[Message]:
        for channel, time_ns, data in self._take(topic, 1):
            if self._is_packed_here(topic):
                image = deserialize_message(data, self._taps[topic].msg_type)
                frame = frame_of(image)
                if frame.fault:
                    self.complain("video", f"{topic.name} is not recorded. {frame.fault}")
                    return
                jpeg = array.array("B", to_jpeg(frame))
                kind = message_type(channel.type_name)
                data = cdr.serialize(kind(header=image.header, format="jpeg", data=jpeg))
            yield Message(channel, time_ns, data)


def _stops_in(data: bytes) -> object:
    return deserialize_message(data, message_type(topics.STOPS.type_name)).stops


@cache
def _definition(type_name: str) -> str:
    return message_definition(
        type_name, lambda name: message_type(name).get_fields_and_field_types()
    )
