"""Records a run into `out`/bag, or a service into `out`/bags."""

import array
import struct
import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from operator import attrgetter
from typing import Any

from assist_common import robot_topics, topics
from assist_common.bus.mounts import HAS_TF
from assist_common.bus.part import Host, Part
from assist_common.bus.shortcut import ShortcutReceiver
from assist_common.bus.wire import Heard
from assist_common.convert import stamp_fields
from assist_common.mission.model import Mission
from assist_common.records import Footage
from assist_common.standard import ERROR, OK, Fields, frame_of
from assist_common.topics import Topic
from assist_data.bag import rotation
from assist_data.bag.channel import Channel, Message, rank_of
from assist_data.bag.names import stored_name
from assist_data.bag.recorded import TRANSFORMS, recorded_cameras, recorded_topics
from assist_data.bag.video import AroundRequests, to_jpeg
from assist_data.bag.writer import BagWriter, RecordingError
from assist_data.episode_taps import EpisodeTaps, Taken
from assist_data.wire import wire_of

POLL_S = 0.1


class Recorder(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._wire = wire_of(host)
        link = host.setting("link", "", "In lockstep, the name of the socket between the nodes.")
        self._shortcut = ShortcutReceiver(link) if link else None
        self._mission_time_s = self._frame_due_s = 0.0
        self._held: AroundRequests[Message] = AroundRequests()
        self._episodes = EpisodeTaps(self.bus, self.now_s)
        channels = self._listen(self.mission)
        self._bag = (
            rotation.RotatingBags(self.out / rotation.FOLDER, channels, self.mission.record)
            if self.service
            else BagWriter(
                self.out / "bag", channels, max_bytes=self.mission.record.max_disk_gb * 1e9
            )
        )
        self.bus.every(POLL_S, self._poll)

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
        self._poll(last=True)
        self._bag.close()
        if self._shortcut:
            self._shortcut.close()

    def _listen(self, mission: Mission) -> list[Channel]:
        self._video = mission.record.video or ("requests" if self.service else "always")
        self._cameras = recorded_cameras(mission)
        self._topics = list(dict.fromkeys(recorded_topics(mission)))
        if self._topics and HAS_TF:
            self._topics += TRANSFORMS
        self._by_name = {self.bus.resolve(topic.name): topic for topic in self._topics}
        cameras = dict.fromkeys(topic for _, topic in self._cameras)
        self._wire.follow(self._topics, cameras)
        self._episodes.follow(mission)
        self._views: dict[Topic[Any], tuple[str, ...]] = {}
        first = dict(reversed(self._cameras))
        for rover in mission.rovers:
            for topic in first.get(rover.id), robot_topics.odom(rover), robot_topics.cmd_vel(rover):
                if topic:
                    self._views[topic] = *self._views.get(topic, ()), rover.id
        self._channels = {topic: self._channel(topic) for topic in (*self._topics, *cameras)}
        return list(dict.fromkeys(self._channels.values()))

    def _channel(self, topic: Topic[Any]) -> Channel:
        name, type_name = self.bus.resolve(topic.name), topic.type_name
        if self._is_packed_here(topic):  # Under the name that image_transport would give it.
            name, type_name = f"{name}/compressed", topics.COMPRESSED_CAMERA.type_name
        return Channel(
            stored_name(name),
            type_name,
            self._wire.definition(type_name),
            topic.delivery,
            rank=rank_of(topic),
            view_of=self._views.get(topic, ()),
            gist=self._stops_in if topic is topics.STOPS else None,
        )

    def _is_packed_here(self, topic: Topic[Any]) -> bool:
        return self._video != "raw" and topic.type_name == topics.CAMERA.type_name

    def _stops_in(self, data: bytes) -> object:
        return topics.STOPS.read(self._wire.unpack(topics.STOPS.type_name, data)).stops

    def _poll(self, *, last: bool = False) -> None:
        if not self._topics:
            return
        now_s = time.monotonic()
        messages = [*self._take_messages(now_s), *self._take_frames(now_s)]
        messages += map(self._message_of, self._episodes.take(last=last))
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

    def _take_messages(self, now_s: float) -> Iterator[Message]:
        short = self._shortcut.take() if self._shortcut else ()
        direct = (Heard(self._by_name[name], time_ns, data) for name, time_ns, data in short)
        for topic, time_ns, data in chain(direct, self._wire.take()):
            if topic is topics.CLOCK:
                sec, nanosec = struct.unpack_from("<iI", data, 4)
                self._mission_time_s = sec + nanosec * 1e-9
            elif topic is topics.BOARD:
                board = topic.read(self._wire.unpack(topic.type_name, data))
                self._episodes.hear(board)
                self._held.hear({ticket.request.rover for ticket in board.tickets}, now_s)
            yield Message(self._channels[topic], time_ns, data)

    def _message_of(self, taken: Taken) -> Message:
        topic = taken.topic
        fields = topic.fields(taken.record) if topic.fields else _fields_of(taken.record)
        data = self._wire.pack(topic.type_name, fields)
        return Message(self._channel(topic), round(taken.time_s * 1e9), data)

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
        if not (heard := self._wire.latest(topic)):
            return
        channel, data = self._channels[topic], heard.data
        if self._is_packed_here(topic):
            image: Any = self._wire.unpack(topic.type_name, data)
            frame = frame_of(image)
            if frame.fault:
                self.complain("video", f"{topic.name} is not recorded. {frame.fault}")
                return
            header = {"stamp": stamp_fields(frame.stamp_s), "frame_id": image.header.frame_id}
            jpeg = array.array("B", to_jpeg(frame))
            data = self._wire.pack(
                channel.type_name, {"header": header, "format": "jpeg", "data": jpeg}
            )
        yield Message(channel, heard.time_ns, data)


def _fields_of(footage: Footage) -> Fields:
    fields = asdict(footage)
    stamp = stamp_fields(fields.pop("stamp_s"))
    return {**fields, "stamp": stamp, "data": array.array("B", footage.data)}
