"""Copy a bag of any release, or of `ros2 bag record`, into one as this release writes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

from assist_common.errors import InputError
from assist_common.progress import shown
from assist_common.records import FORMAT_VERSION, RunInfo
from assist_common.topics import Delivery
from assist_data.bag import codec, upgrades
from assist_data.bag.channel import Channel, Message, Rank
from assist_data.bag.names import live_name, stored_name
from assist_data.bag.reader import BagReader
from assist_data.bag.stored import StoredTopic
from assist_data.bag.writer import BagWriter

BATCH = 100  # Messages held in memory, each of which can be a raw frame.


@dataclass(frozen=True)
class Converted:
    messages: int
    notes: list[str]


def convert_bag(source: Path, folder: Path) -> Converted:
    """`folder` is empty. The source is only read."""
    reader, count = BagReader(source), 0
    messages = _converted(reader)
    writer = BagWriter(folder, (), stem="bag")
    try:
        while batch := list(islice(messages, BATCH)):
            writer.write(batch)
            count += len(batch)
            if writer.problem:
                raise InputError(f"{source}: the disk is too full for a copy; make room")
    finally:
        writer.close()
    if not count:
        raise InputError(" ".join([f"{source}: holds no message; give a bag.", *reader.notes]))
    return Converted(count, reader.notes)


def _converted(reader: BagReader) -> Iterator[Message]:
    for message in shown(reader.messages(lambda _: True), "copying", "messages"):
        topic = message.topic
        if message.data is None:
            continue
        if not topic.type_name.startswith(codec.OURS):
            yield Message(_channel(topic), message.time_ns, message.data)
        elif (record := reader.record_of(message)) is not None:
            if isinstance(record, RunInfo):
                record = replace(record, format_version=FORMAT_VERSION)
            yield Message(_channel(topic), message.time_ns, codec.encode(record))


@cache
def _channel(topic: StoredTopic) -> Channel:
    store, kind = codec.typestore(), upgrades.todays_type(topic.type_name)
    definition = topic.definition
    if kind in store.fielddefs and (kind.startswith(codec.OURS) or not definition):
        definition = store.generate_msgdef(kind, ros_version=2)[0]
    name = stored_name(upgrades.todays_name(topic.type_name, live_name(topic.name)))
    delivery = Delivery.STATE if topic.latched else Delivery.EVENTS
    return Channel(name, kind, definition, delivery, Rank.EVENT)
