"""The records of chosen topics in any rosbag2 bag of any release, with no ROS installed.

The files are read as they are found and metadata.yaml only for a check, so its version does not
matter, and a bag whose recorder was killed before it wrote one reads like any other.
"""

import struct
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from assist_common import topics as all_topics
from assist_common.errors import InputError
from assist_common.records import FORMAT_VERSION
from assist_common.topics import Topic
from assist_data.bag import codec, upgrades
from assist_data.bag.disk_budget import left_out
from assist_data.bag.metadata import METADATA, in_order
from assist_data.bag.names import live_name
from assist_data.bag.storage import SUFFIXES, read_split
from assist_data.bag.stored import DamageError, Stored

_RUN_INFO = all_topics.RUN_INFO.type_name


def splits_of(path: Path) -> list[Path]:
    """The files of a bag's folder, or the one file given. Empty if this is no bag."""
    files = list(path.iterdir()) if path.is_dir() else [path]
    return in_order([file for file in files if file.name.endswith(SUFFIXES) and file.is_file()])


def _namesakes(topic: Topic[Any], wanted: Sequence[Topic[Any]]) -> list[str]:
    """Patterns for our other topics of its type, which `ros2 bag record --all` takes too."""
    return [
        f"*/{other.name.format('*')}"
        for other in vars(all_topics).values()
        if isinstance(other, Topic)
        and other.type_name == topic.type_name
        and other.name not in {each.name for each in wanted}
    ]


class BagReader:
    """Topics are known by their type, so a namespace or a remap does no harm.

    After reading, `notes` tell the user of all that was lost.
    """

    def __init__(self, path: Path, topics: Sequence[Topic[Any]] = ()) -> None:
        self.path = path
        self.notes: list[str] = []
        self.damaged = False
        self._topics = {topic.type_name: topic for topic in topics}
        self._others = {topic.type_name: _namesakes(topic, topics) for topic in topics}
        self._names: dict[tuple[str, str], str] = {}  # By type, and the last word of the name.
        self._upgrader = upgrades.Upgrader()
        self._unreadable: Counter[str] = Counter()

    def records(self) -> Iterator[Any]:
        return (record for _, record in self.timed_records())

    def timed_records(self) -> Iterator[tuple[float, Any]]:
        """Each with the Unix time at which it was recorded."""
        for message in self.messages(lambda kind: upgrades.todays_type(kind) in self._topics):
            name = upgrades.todays_name(message.topic.type_name, live_name(message.topic.name))
            kind = upgrades.todays_type(message.topic.type_name)
            if any(fnmatchcase(name, other) for other in self._others[kind]):
                continue
            if (first := self._names.setdefault((kind, name.rpartition("/")[2]), name)) != name:
                raise InputError(
                    f"{self.path}: holds two missions, on {first} and {name}; "
                    "keep one with `ros2 bag convert`"
                )
            if (record := self.record_of(message)) is not None:
                yield message.time_ns / 1e9, record

    def absent(self) -> list[Topic[Any]]:
        """After reading: the topics that the bag does not have."""
        present = {kind for kind, _ in self._names}
        return [topic for kind, topic in self._topics.items() if kind not in present]

    def messages(self, wanted: Callable[[str], bool]) -> Iterator[Stored]:
        """Those of the wanted types, as they are stored."""
        splits = splits_of(self.path)
        if self.path.is_dir():
            self._check_listing({split.name for split in splits})
            self.notes += left_out(self.path)
        for split in splits:
            try:
                yield from read_split(split, wanted)
            except DamageError as damage:
                self._note_damage(f"{split.name} {damage}")
            for name, count in self._unreadable.items():
                self._note_damage(
                    f"{split.name}: {count} of the messages on {name} cannot be read; "
                    "the others were."
                )
            self._unreadable.clear()

    def record_of(self, message: Stored) -> Any | None:
        """For one of our messages. None if it is unreadable, or only declares its topic."""
        topic, data = message.topic, message.data
        if data is None:
            return None
        if topic.type_name == _RUN_INFO:
            self._version_in(data)
        own = codec.defined_store(topic.type_name, topic.definition)
        found = codec.unpack(data, topic.type_name, [own] if own else self._released_stores)
        if found is None:
            self._unreadable[topic.name] += 1
            return None
        return self._upgrader.record(topic.type_name, codec.plain(found))

    @cached_property
    def _released_stores(self) -> list[Any]:
        """For a bag without definitions: that of the format which it names, or else of each."""
        for split in splits_of(self.path):
            with suppress(DamageError):
                for info in read_split(split, lambda kind: kind == _RUN_INFO):
                    if version := self._version_in(info.data or b""):
                        return [codec.typestore(version)]
        return [codec.typestore(version) for version in range(FORMAT_VERSION, 0, -1)]

    def _version_in(self, info: bytes) -> int:
        """It follows the header and the stamp in every format. 0 if the message is damaged."""
        if len(info) < 16 or info[:2] not in (b"\0\0", b"\0\1"):
            return 0
        version: int = struct.unpack_from("<I" if info[1] else ">I", info, 12)[0]
        if version > FORMAT_VERSION:
            raise InputError(f"{self.path}: has the newer format {version}; update assist")
        return version

    def _note_damage(self, note: str) -> None:
        self.damaged = True
        self.notes.append(note)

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
