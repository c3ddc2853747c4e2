"""Past requests, from the journal, with their video from the bags. Every call reads the disk."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from assist_common.errors import AssistError
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import SCORED_ENDINGS, Decision, HelpRequest, Outcome, Reply, Roster
from assist_common.states import QUESTION_KINDS, Answer, Ending
from assist_data.bag import footage
from assist_data.bag.video import to_jpeg
from assist_selector import journal
from teleop_ui import words
from teleop_ui.screen.parts import Line
from teleop_ui.supervisor.summary import MAX_FILTER
from teleop_ui.words import Tone

PAGE = 50
LAST = 2**63 - 1
MAX_ENTRIES = 200_000  # Looked through, from a request's end back to its start.
MARGIN_S = 10.0
MAX_KEPT = 16
MAX_SEARCHED = 20_000  # Requests looked through for one page of a filter's matches.
MAX_TO_RESPONSE = 300  # Entries looked through for a row's answer.
Step = HelpRequest | Decision | Reply | Outcome


class NotFoundError(AssistError):
    pass


class History:
    """`decode` reads a stored camera message, given its type."""

    def __init__(self, folder: Path, decode: Callable[[str, bytes], Frame | Packed]) -> None:
        self._folder, self._decode = folder, decode
        self._journal = folder / journal.FILE_NAME
        self._shots: dict[int, Sequence[footage.Shot]] = {}

    def closed(self, roster: Roster, before: int = LAST, text: str = "") -> dict[str, Any]:
        """The newest first, of those with each word of `text`.

        `older` is the `before` of the next page, or 0.
        """
        if not self._journal.exists():
            raise NotFoundError("The history is on the selector's host, once the selector runs.")
        wanted = text[:MAX_FILTER].casefold().split()
        most = MAX_SEARCHED if wanted else PAGE
        found = journal.read_closings(self._journal, before, most + 1)
        matching = [
            (number, outcome)
            for number, outcome in found[:most]
            if isinstance(outcome, Outcome) and _matches(outcome, roster, wanted)
        ]
        requests = [
            {"number": number, **_summary(outcome, self._last_response(number, outcome), roster)}
            for number, outcome in matching[:PAGE]
        ]
        older = found[most - 1][0] if found[most:] else 0
        return {"requests": requests, "older": matching[PAGE - 1][0] if matching[PAGE:] else older}

    def request(self, roster: Roster, number: int, *, reasons: bool) -> dict[str, Any]:
        outcome, course = self._course(number)
        first = course[0]
        ask = first if isinstance(first, HelpRequest) and first.kind in QUESTION_KINDS else None
        shots: Sequence[footage.Shot] = ()
        start_s, picture = 0.0, None
        no_video = "No video of this request was recorded, or it has been deleted."
        try:
            if span := self._span(outcome, course):
                start_s, shots = span[0], self._find_shots(number, outcome, span)
                picture = self._picture(outcome, span) if ask else None
        except AssistError as error:
            no_video = f"The video cannot be shown: {error}"
        responses = [entry for entry in course if isinstance(entry, Reply)]
        response = _of(outcome, responses[::-1])
        return {
            **_summary(outcome, response, roster),
            "question": ask and _question(ask, response, picture),
            "lines": [*_lines(course, roster, reasons=reasons)],
            "frames_s": [shot.time_s - start_s for shot in shots],
            "no_video": no_video,
        }

    def frame(self, number: int, index: int) -> bytes:
        if number not in self._shots:
            outcome, course = self._course(number)
            if span := self._span(outcome, course):
                self._find_shots(number, outcome, span)
        for shot in self._shots.get(number, ())[index : index + 1]:
            frame = self._decode(shot.type_name, shot.read())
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
            elif isinstance(entry, Decision | Outcome):
                found += [entry] if entry.request_id == outcome.request_id else []
        leases = {entry.id for entry in found if isinstance(entry, Decision)}
        return outcome, [e for e in found[::-1] if not isinstance(e, Reply) or e.lease_id in leases]

    def _last_response(self, number: int, outcome: Outcome) -> Reply | None:
        if outcome.ending != Ending.UNSCORED:
            return None
        if outcome.reply.answer:  # An older journal has it only as an entry of its own.
            return outcome.reply
        return _of(outcome, journal.read_back(self._journal, number, MAX_TO_RESPONSE))

    def _span(self, outcome: Outcome, course: list[Step]) -> tuple[float, float] | None:
        """The Unix times of the request. Bags are in that time, whatever the mission's."""
        asked_s = course[0].stamp_s
        if asked_s < words.WALL_CLOCK_FROM_S:
            return footage.open_span(self._folder, outcome.request_id)
        return asked_s, outcome.stamp_s

    def _find_shots(
        self, number: int, outcome: Outcome, span: tuple[float, float]
    ) -> Sequence[footage.Shot]:
        from_s, until_s = span[0] - MARGIN_S, span[1] + MARGIN_S
        shots = footage.shots_of(self._folder, outcome.rover, from_s, until_s)
        self._shots = dict([*self._shots.items()][1 - MAX_KEPT :]) | {number: shots}
        return shots

    def _picture(self, outcome: Outcome, span: tuple[float, float]) -> bytes | None:
        """A question's. The journal keeps it only while the request is open."""
        data = footage.picture_of(self._folder, outcome.request_id, span[0] - MARGIN_S, span[1])
        return None if Packed(0.0, data).fault else data


def _of(outcome: Outcome, entries: Iterable[object]) -> Reply | None:
    """The operator's response in the lease that has this outcome."""
    lease = outcome.request_id, outcome.decision_id
    responses = (entry for entry in entries if isinstance(entry, Reply))
    return next((each for each in responses if (each.request_id, each.lease_id) == lease), None)


def _matches(outcome: Outcome, roster: Roster, wanted: list[str]) -> bool:
    """A robot's whole id means that robot, so `cart_1` does not find `cart_10`."""
    dated = outcome.stamp_s >= words.WALL_CLOCK_FROM_S
    date = time.strftime("%Y-%m-%d", time.localtime(outcome.stamp_s)) if dated else ""
    about = outcome.operator, _named(roster, outcome), words.ending(outcome), date
    told = " ".join((outcome.rover, words.spoken(outcome.task_type), *about)).casefold()
    rovers = {rover.casefold() for rover in roster.rovers}
    return all(w == outcome.rover.casefold() if w in rovers else w in told for w in wanted)


def _question(ask: HelpRequest, response: Reply | None, picture: bytes | None) -> dict[str, object]:
    answer = words.answer(response) if response else ""
    choices = [
        Line("✓", choice, "the answer", "good") if choice == answer else Line("○", choice)
        for choice in ask.choices or ([answer] if answer else [])
    ]
    return {"text": ask.reason, "choices": choices, "picture": picture}


def _verdict(outcome: Outcome, response: Reply | None) -> tuple[str, Tone, str]:
    """An unscored outcome may hold a score that the selector inferred, which is never shown."""
    if outcome.ending == Ending.UNSCORED and response:
        if response.answer == Answer.ANSWERED:
            return "✓", "good", f"Answered: {words.answer(response)}"
        if response.answer == Answer.FINISHED:
            return "✓", "plain", f"Handed back after {outcome.duration_s:.0f} s"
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


def _summary(outcome: Outcome, response: Reply | None, roster: Roster) -> dict[str, str]:
    sign, tone, ending = _verdict(outcome, response)
    return {
        "title": f"{outcome.rover}: {words.spoken(outcome.task_type)}",
        "who": _named(roster, outcome) or "nobody",
        "when": words.moment(outcome.stamp_s),
        "sign": sign,
        "tone": tone,
        "ending": ending,
    }


def _lines(course: list[Step], roster: Roster, *, reasons: bool) -> Iterator[Line]:
    expects_score = True
    for entry in course:
        if isinstance(entry, HelpRequest):
            expects_score = not entry.scores_later or entry.score_within_s > 0
            text = f"Asked for help: {entry.reason}".removesuffix(": ")
            yield Line("!", text, words.moment(entry.stamp_s), "warn")
        elif isinstance(entry, Decision):
            yield Line(
                "▶", f"Offered to {_named(roster, entry)}", words.moment(entry.stamp_s), "info"
            )
            if reasons:
                yield Line("", f"Why ({entry.method}): {entry.why}")
        elif isinstance(entry, Reply) and entry.answer in (
            Answer.ACCEPT,
            Answer.FINISH,
            Answer.FINISHED,
        ):
            text = "Accepted" if entry.answer == Answer.ACCEPT else "Handed back"
            yield Line("●", text, words.moment(entry.stamp_s), "info")
        elif isinstance(entry, Reply) and (entry.note or entry.answer == Answer.ANSWERED):
            text = f"Note: {entry.note}" if entry.note else f"Answered: {words.answer(entry)}"
            yield Line("●", text, words.moment(entry.stamp_s), "info")
        elif isinstance(entry, Outcome):
            sign, tone, text = _verdict(entry, None)
            if entry.ending == Ending.UNSCORED and not expects_score:
                text = "Closed; the robot promised no score"
            yield Line(sign, text, words.moment(entry.stamp_s), tone)
