"""The records of chosen topics in any rosbag2 bag, with no ROS installed.

The files are read as they are found and metadata.yaml only for a check, so its version does not
matter, and a bag whose recorder was killed before it wrote one reads like any other.
"""

import struct
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from assist_common import topics as all_topics
from assist_common.convert import from_message
from assist_common.errors import InputError
from assist_common.optional import require
from assist_common.records import FORMAT_VERSION, RunInfo
from assist_common.resources import resource
from assist_common.topics import Topic
from assist_data.bag.mcap_file import CutShortError, unzstd
from assist_data.bag.metadata import METADATA, in_order
from assist_data.bag.storage import SUFFIXES, read_split

MAX_MESSAGE_BYTES = 200_000_000
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def splits_of(path: Path) -> list[Path]:
    """The files of a bag's folder, or the one file given. Empty if this is no bag."""
    files = list(path.iterdir()) if path.is_dir() else [path]
    return in_order([file for file in files if file.name.endswith(SUFFIXES) and file.is_file()])


def _namesakes(topic: Topic[Any]) -> list[str]:
    """Patterns for our other topics of its type, which `ros2 bag record --all` takes too."""
    return [
        f"*/{other.name.format('*')}"
        for other in vars(all_topics).values()
        if isinstance(other, Topic)
        and other.type_name == topic.type_name
        and other.name != topic.name
    ]


class BagReader:
    """Topics are known by their type, so a namespace or a remap does no harm."""

    def __init__(self, path: Path, topics: Sequence[Topic[Any]]) -> None:
        self.path = path
        self.notes: list[str] = []
        self.damaged = False
        self._topics = {topic.type_name: topic for topic in topics}
        self._others = {topic.type_name: _namesakes(topic) for topic in topics}
        self._names: dict[str, str] = {}

    def records(self) -> Iterator[Any]:
        return (record for _, record in self.timed_records())

    def timed_records(self) -> Iterator[tuple[float, Any]]:
        """Each with the Unix time at which it was recorded."""
        splits = splits_of(self.path)
        if self.path.is_dir():
            self._check_listing({split.name for split in splits})
        for split in splits:
            try:
                for name, type_name, time_ns, data in read_split(split, self._topics):
                    if any(fnmatchcase(name, other) for other in self._others[type_name]):
                        continue
                    if self._names.setdefault(type_name, name) != name:
                        raise InputError(
                            f"{self.path}: holds two missions, on {self._names[type_name]} and "
                            f"{name}; keep one with `ros2 bag convert`"
                        )
                    if data is not None:
                        yield time_ns / 1e9, self._decode(type_name, data)
            except CutShortError:
                self.damaged = True
                self.notes.append(f"{split.name} is cut short or damaged: its tail is lost.")

    def absent(self) -> list[Topic[Any]]:
        """After reading: the topics that the bag does not have."""
        return [topic for name, topic in self._topics.items() if name not in self._names]

    def _check_listing(self, present: set[str]) -> None:
        try:
            listing = yaml.safe_load((self.path / METADATA).read_bytes())
            listed = listing["rosbag2_bagfile_information"]["relative_file_paths"]
            names = [Path(name).name for name in listed]
        except (OSError, yaml.YAMLError, KeyError, TypeError):
            self.notes.append(
                f"The bag has no readable {METADATA}, so its recorder was killed or is still "
                "running: the tail is lost."
            )
        else:
            self.notes += [
                f"{name} is missing from the bag." for name in names if name not in present
            ]

    def _decode(self, type_name: str, data: bytes) -> Any:
        record: Any = self._topics[type_name].record
        unreadable = require("rosbags.serde", "Reading a bag").SerdeError
        try:
            if data.startswith(_ZSTD_MAGIC):
                data = unzstd(data, MAX_MESSAGE_BYTES)
            if record is RunInfo:  # The version follows the header and the stamp in every format.
                (version,) = struct.unpack_from("<I" if data[1] else ">I", data, 12)
                if version > FORMAT_VERSION:
                    raise InputError(f"{self.path}: has the newer format {version}; update assist")
            return from_message(record, typestore().deserialize_cdr(data, type_name))
        except (unreadable, struct.error, ValueError, IndexError):
            raise CutShortError from None


@cache
def typestore() -> Any:
    """The rosbags store of assist_msgs. Humble's bags hold no definitions of their own."""
    typesys = require("rosbags.typesys", "Reading a bag")
    store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
    types = {}
    for path in resource("assist_msgs", "msg").glob("*.msg"):
        text = path.read_text(encoding="utf-8")
        types.update(typesys.get_types_from_msg(text, f"assist_msgs/msg/{path.stem}"))
    store.register(types)
    return store
