"""The messages of a folder's bags, by type and time. It may still be being recorded."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from assist_common.errors import InputError
from assist_common.records import RoverInfo
from assist_common.topics import ROSTER
from assist_data.bag import codec, upgrades
from assist_data.bag.footage import opened, splits_in
from assist_data.bag.reader import BagReader
from assist_data.bag.storage import stored_topics
from assist_data.bag.stored import Stored, StoredTopic

ALWAYS = 0.0, 9e9  # Unix times.
ROSTER_S = 120.0  # A bag has had a roster by then.
_OWN = (
    *("odom", "pose", "scan", "control", "cmd_vel", "tool/command", "tool/state", "arm/state"),
    *("operator_command", "operator_motion", "autonomy_command", "autonomy_velocity"),
)


class Found(NamedTuple):
    time_s: float  # Unix time.
    topic: StoredTopic
    message: Any  # A record, if it is one of assist_msgs.


class Bags:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._readers = {split: BagReader(split.parent) for split in splits_in(folder)}
        self._topics: dict[Path, dict[int, StoredTopic]] = {}
        self._views: dict[Path, set[tuple[str, int]]] = {}
        self._spans_s: dict[Path, tuple[float, float]] = {}
        self._robots: dict[float, dict[str, RoverInfo]] = {}
        if not self._readers:
            raise InputError(f"{folder}: has no bag; name the folder of a run or of a service")
        for split in self._readers:
            with opened(split) as db:
                self._topics[split] = stored_topics(db)
                has_views = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'views'")
                views = db.execute("SELECT * FROM views") if has_views.fetchone() else ()
                self._views[split] = set(views)
                first, last = (
                    db.execute(f"SELECT {end}(timestamp) FROM messages").fetchone()[0] or 0
                    for end in ("min", "max")
                )
                self._spans_s[split] = first / 1e9, last / 1e9

    def messages(
        self, wanted: Callable[[str], bool], span_s: tuple[float, float] = ALWAYS, rover: str = ""
    ) -> Iterator[Found]:
        """`wanted` is given a type's name. With `rover`, only that robot's own topics are read."""
        for split, (first_s, last_s) in self._spans_s.items():
            topics = {
                number: topic
                for number, topic in self._topics[split].items()
                if wanted(upgrades.todays_type(topic.type_name))
                and (not rover or self._is_of(rover, split, number))
            }
            if not topics or last_s < span_s[0] or first_s > span_s[1]:
                continue
            query = f"""
                SELECT topic_id, timestamp, data FROM messages
                WHERE timestamp BETWEEN ? AND ? AND topic_id IN ({",".join(map(str, topics))})
            """
            with opened(split) as db:
                for number, time_ns, data in db.execute(query, [end * 1e9 for end in span_s]):
                    if message := self._read(split, Stored(topics[number], time_ns, data)):
                        yield Found(time_ns / 1e9, topics[number], message)

    def robot(self, rover: str, time_s: float) -> RoverInfo:
        """As the bag of that time has it. A change of the robots begins a new bag."""
        begun_s = max((s for s, _ in self._spans_s.values() if 0 < s <= time_s), default=time_s)
        if begun_s not in self._robots:
            span_s = begun_s, begun_s + ROSTER_S
            rosters = self.messages(ROSTER.type_name.__eq__, span_s)
            self._robots[begun_s] = {r.id: r for each in rosters for r in each.message.robots}
        return self._robots[begun_s].get(rover, RoverInfo(id=rover))

    def _is_of(self, rover: str, split: Path, number: int) -> bool:
        """A topic that is not named after its robot is listed in the bag's `views`."""
        name = self._topics[split][number].name
        owned = any(name.endswith(f"/{rover}/{end}") for end in _OWN)
        return owned or (rover, number) in self._views[split]

    def _read(self, split: Path, stored: Stored) -> Any:
        if stored.topic.type_name.startswith(codec.OURS):
            return self._readers[split].record_of(stored)
        return codec.unpack(stored.data or b"", stored.topic.type_name, [codec.typestore()])
