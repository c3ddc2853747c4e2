"""Past requests, from the journal, with their video from the bags. Every call reads the disk."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assist_common.errors import AssistError
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import (
    SCORED_ENDINGS,
    Decision,
    HelpRequest,
    Outcome,
    Reply,
    Response,
    Roster,
)
from assist_common.states import Answer, Ending, ResponseKind
from assist_data.bag import footage
from assist_data.bag.video import to_jpeg
from assist_selector import journal
from teleop_ui import words
from teleop_ui.supervisor.summary import Line
from teleop_ui.words import Tone

PAGE = 50
LAST = 2**63 - 1
MAX_ENTRIES = 200_000  # Looked through, from a request's end back to its start.
MARGIN_S = 10.0
MAX_KEPT = 16
Step = HelpRequest | Decision | Reply | Response | Outcome


class NotFoundError(AssistError):
    pass


@dataclass(frozen=True)
class Cameras:
    """What only a ROS node knows: a rover's camera topic, and how to read a stored message."""

    topic: Callable[[str], str]
    decode: Callable[[str, bytes], Frame | Packed]


class History:
    def __init__(self, folder: Path, cameras: Cameras) -> None:
        self._folder, self._cameras = folder, cameras
        self._journal = folder / journal.FILE_NAME
        self._shots: dict[int, Sequence[footage.Shot]] = {}

    def closed(self, roster: Roster, before: int = LAST) -> dict[str, Any]:
        """The newest first. `older` is the `before` of the next page, or 0."""
        if not self._journal.exists():
            raise NotFoundError("The history is on the selector's host, once the selector runs.")
        found = journal.read_closings(self._journal, before, PAGE + 1)
        requests = [
            {"number": number, **_summary(outcome, roster)}
            for number, outcome in found[:PAGE]
            if isinstance(outcome, Outcome)
        ]
        return {"requests": requests, "older": found[PAGE - 1][0] if found[PAGE:] else 0}

    def request(self, roster: Roster, number: int, *, reasons: bool) -> dict[str, Any]:
        outcome, course = self._course(number)
        try:
            shots, start_s = self._find_shots(number, outcome, course[0].stamp_s)
            no_video = "No video of this request was recorded, or it has been deleted."
        except AssistError as error:
            shots, start_s, no_video = (), 0.0, f"The video cannot be shown: {error}"
        return {
            **_summary(outcome, roster),
            "lines": [*_lines(course, roster, reasons=reasons)],
            "frames_s": [shot.time_s - start_s for shot in shots],
            "no_video": no_video,
        }

    def frame(self, number: int, index: int) -> bytes:
        if number not in self._shots:
            outcome, course = self._course(number)
            self._find_shots(number, outcome, course[0].stamp_s)
        for shot in self._shots[number][index : index + 1]:
            frame = self._cameras.decode(shot.type_name, shot.read())
            if frame.fault:
                raise NotFoundError(frame.fault)
            return frame.data if isinstance(frame, Packed) else to_jpeg(frame)
        raise NotFoundError("There is no such frame.")

    def _course(self, number: int) -> tuple[Outcome, list[Step]]:
        """The outcome that closed the request, and all its entries in order."""
        closings = journal.read_closings(self._journal, number + 1, 1)
        outcome = dict(closings).get(number)
        if not isinstance(outcome, Outcome):
            raise NotFoundError("There is no such request.")
        found: list[Step] = []
        for entry in journal.read_back(self._journal, number, MAX_ENTRIES):
            if isinstance(entry, HelpRequest) and entry.id == outcome.request_id:
                found.append(entry)
                break
            if isinstance(entry, Reply):
                found.append(entry)
            elif isinstance(entry, Decision | Response | Outcome):
                found += [entry] * (entry.request_id == outcome.request_id)
        leases = {entry.id for entry in found if isinstance(entry, Decision)}
        return outcome, [e for e in found[::-1] if not isinstance(e, Reply) or e.lease_id in leases]

    def _find_shots(
        self, number: int, outcome: Outcome, asked_s: float
    ) -> tuple[Sequence[footage.Shot], float]:
        """With the Unix time of the request. Bags are in that time, whatever the mission's."""
        span: tuple[float, float] | None = asked_s, outcome.stamp_s
        if asked_s < words.WALL_CLOCK_FROM_S:
            span = footage.open_span(self._folder, outcome.request_id)
        shots: Sequence[footage.Shot] = ()
        if span and (topic := self._cameras.topic(outcome.rover)):
            shots = footage.shots(self._folder, topic, span[0] - MARGIN_S, span[1] + MARGIN_S)
        self._shots = dict([*self._shots.items()][1 - MAX_KEPT :]) | {number: shots}
        return shots, span[0] if span else 0.0


def _verdict(outcome: Outcome) -> tuple[str, Tone, str]:
    text = words.sentence(words.ending(outcome))
    if outcome.ending in SCORED_ENDINGS:
        text += f", {outcome.score:.0%} in {outcome.duration_s:.0f} s"
    if outcome.ending == Ending.RECOVERED:
        return "✓", "good", text
    failed = outcome.ending in (Ending.INCOMPLETE, Ending.EXPIRED, Ending.ON_SITE)
    return ("✕", "bad", text) if failed else ("○", "plain", text)


def _named(roster: Roster, event: Decision | Outcome) -> str:
    """One who has left the mission keeps their label."""
    name = words.named(roster, event.operator)
    return f"{name} (simulated)" if event.simulated and name == event.operator else name


def _summary(outcome: Outcome, roster: Roster) -> dict[str, str]:
    sign, tone, ending = _verdict(outcome)
    return {
        "title": f"{outcome.rover}: {words.spoken(outcome.task_type)}",
        "who": _named(roster, outcome) or "nobody",
        "when": words.moment(outcome.stamp_s),
        "sign": sign,
        "tone": tone,
        "ending": ending,
    }


def _lines(course: list[Step], roster: Roster, *, reasons: bool) -> Iterator[Line]:
    for entry in course:
        if isinstance(entry, HelpRequest):
            text = f"Asked for help: {entry.reason}".removesuffix(": ")
            yield Line("!", text, words.moment(entry.stamp_s), "warn")
        elif isinstance(entry, Decision):
            yield Line(
                "▶", f"Offered to {_named(roster, entry)}", words.moment(entry.stamp_s), "info"
            )
            if reasons:
                yield Line("", f"Why ({entry.method}): {entry.why}")
        elif isinstance(entry, Reply):
            text = "Accepted" if entry.answer == Answer.ACCEPT else "Handed back"
            yield Line("●", text, words.moment(entry.stamp_s), "info")
        elif isinstance(entry, Response) and (entry.note or entry.kind == ResponseKind.ANSWERED):
            text = f"Note: {entry.note}" if entry.note else f"Answered: {words.answer(entry)}"
            yield Line("●", text, words.moment(entry.stamp_s), "info")
        elif isinstance(entry, Outcome):
            sign, tone, text = _verdict(entry)
            yield Line(sign, text, words.moment(entry.stamp_s), tone)
