"""Bags of a run's messages, as other programs write them."""

import yaml
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from assist_common import topics
from assist_data.bag.codec import encode as serialized
from assist_data.bag.codec import typestore
from assist_selector.journal import read_journal

TOPICS = {t.record: t for t in (topics.RUN_INFO, topics.DECISIONS, topics.OUTCOMES)}


def published(folder):
    """(topic, bytes) of what the selector of a run published."""
    entries = [entry for entry in read_journal(folder / "journal.sqlite") if type(entry) in TOPICS]
    return [(TOPICS[type(entry)], serialized(entry)) for entry in entries]


def write_bag(folder, messages, storage="sqlite3", *, version=9, compression=None, prefix=""):
    """Write with the rosbags library, or for mcap-zstd and mcap-lz4 with the mcap library."""
    if storage.startswith("mcap-"):
        return _write_chunked(folder, messages, CompressionType[storage[5:].upper()])
    writer = Writer(folder, version=version, storage_plugin=StoragePlugin[storage.upper()])
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for time_ns, (topic, data) in enumerate(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    f"{prefix}/{topic.name}", topic.type_name, typestore=typestore()
                )
            writer.write(connections[topic], time_ns, data)
    return folder


def _write_chunked(folder, messages, compression):
    folder.mkdir()
    with (folder / "bag_0.mcap").open("wb") as file:
        writer = McapWriter(file, chunk_size=4096, compression=compression)
        writer.start("ros2")
        channels = {}
        for time_ns, (topic, data) in enumerate(messages):
            if topic not in channels:
                schema = writer.register_schema(topic.type_name, "ros2msg", b"")
                channels[topic] = writer.register_channel(f"/{topic.name}", "cdr", schema)
            writer.add_message(channels[topic], time_ns, data, time_ns)
        writer.finish()
    listing = {"rosbag2_bagfile_information": {"relative_file_paths": ["bag_0.mcap"]}}
    (folder / "metadata.yaml").write_text(yaml.safe_dump(listing))
    return folder
