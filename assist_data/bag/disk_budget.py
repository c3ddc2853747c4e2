"""What a bag leaves out when it nears its bound, or the disk is nearly full."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from assist_data.bag.channel import Channel, Message, Rank

RESERVE_BYTES = 100_000_000  # Left free for the selector's journal and the report.
VIDEO_SHARE = 0.8  # Of the bound.
STREAM_SHARE = 0.95
LEFT_OUT = "left_out.txt"
_ONLY = "only requests, decisions, responses, scores and stops"


def left_out(bag: Path) -> list[str]:
    """What its recorder did not keep, in words for the user."""
    path = bag / LEFT_OUT
    return path.read_text("utf-8", "replace").splitlines() if path.is_file() else []


def size_of(bag: Path) -> int:
    size = 0
    for path in bag.glob("*"):
        with suppress(OSError):
            size += path.stat().st_size
    return size


class DiskBudget:
    """Video goes first, then the streams. What was decided and scored is always kept."""

    def __init__(self, bag: Path, max_bytes: float) -> None:
        self.problem = ""  # What is being left out, and why.
        self._bag, self._max_bytes = bag, max_bytes
        self._size = 0
        self._told = set(left_out(bag))
        self._gists: dict[Channel, object] = {}

    def allowed(self, messages: Sequence[Message]) -> list[Message]:
        least = self._least_rank()
        if self.problem and self.problem not in self._told:
            with (self._bag / LEFT_OUT).open("a", encoding="utf-8") as file:
                print(self.problem, file=file)
            self._told.add(self.problem)
        kept = [message for message in messages if message.channel.rank >= least]
        return [each for each in kept if self._is_news(each)] if least is Rank.EVENT else kept

    def _least_rank(self) -> Rank:
        self._size = max(self._size, size_of(self._bag))  # SQLite's log comes and goes.
        bound = f"record.max_disk_gb ({self._max_bytes / 1e9:g} GB)"
        if self._size >= STREAM_SHARE * self._max_bytes:
            self.problem = f"The bag has reached {bound}, and from then on has {_ONLY}."
            return Rank.EVENT
        if shutil.disk_usage(self._bag).free < RESERVE_BYTES:
            free = f"While less than {RESERVE_BYTES // 10**6} MB of the disk is free"
            self.problem = f"{free}, the bag gets {_ONLY}."
            return Rank.EVENT
        if self._size >= VIDEO_SHARE * self._max_bytes:
            self.problem = f"The bag has come near {bound}, and from then on has no video."
            return Rank.STREAM
        self.problem = ""
        return Rank.VIDEO

    def _is_news(self, message: Message) -> bool:
        channel, _, data = message
        if channel.gist is None:
            return True
        before, self._gists[channel] = self._gists.get(channel), channel.gist(data)
        return before != self._gists[channel]
