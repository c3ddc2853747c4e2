"""The selector on the bus."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.bus.part import Host, Part
from assist_common.errors import RefusedError, RefusedRequestError
from assist_common.mission.model import SECONDS, Mission
from assist_common.pulse import RELOAD_STATUS
from assist_common.records import (
    FORMAT_VERSION,
    Decision,
    HelpRequest,
    Instruction,
    Outcome,
    Receipt,
    Refusal,
    Release,
    Reply,
    Stop,
)
from assist_common.standard import ERROR, OK, WARN
from assist_common.states import MEMORY_ACTIONS, Action
from assist_common.stops.rules import stop_id
from assist_selector.journal import JournalDamagedError, JournalWriteError
from assist_selector.ledger import Announcement
from assist_selector.lessons import withholding_readings
from assist_selector.outages import STALL_S
from assist_selector.policies.base import Lesson
from assist_selector.prior import starting_lessons
from assist_selector.startup import announce_again, open_selector
from assist_selector.stored_stops import carry_over
from assist_selector.upkeep import Upkeep
from assist_selector.views import RosterView, board_of

TICK_S = 0.05
BOARD_S = 0.4
GATHER_S = 1e-6  # The bus first gives what is waiting, so those requests are assigned together.
_TUNABLE = {
    "offer_timeout_s": "How long an operator has to answer an offer.",
    "recovery_limit_s": "How long a lease may last.",
    "request_timeout_s": "How long a request may wait for help.",
}


class SelectorNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._history = self.bus.branch()
        self._open_history()
        self._send_board = self.bus.publisher(topics.BOARD)
        self._send_stops = self.bus.publisher(topics.STOPS)
        self._send_refusal = self.bus.publisher(topics.REFUSALS)
        self._send_receipt = self.bus.publisher(topics.RECEIPTS)
        self.out.mkdir(parents=True, exist_ok=True)
        self._warn = partial(self.diagnose, "start_from", WARN)
        self._selector = selector = open_selector(
            self.mission,
            self.out,
            self._announce,
            self._prior,
            service=self.service,
            synced=True,
            warn=self._warn,
        )
        complain = partial(self.complain, "upkeep")
        self._upkeep = Upkeep(
            selector, service=self.service, complain=complain, on_erased=self._announce_afresh
        )
        self._board_s, self._board_revision = 0.0, -1
        self._policy_faults = 0
        self._send_question: dict[str, Callable[[HelpRequest], None]] = {}
        self._shown: dict[str, int] = {}  # The lease whose question each operator was last sent.
        self._rovers: dict[str, Bus] = {}
        self._operators: dict[str, Bus] = {}
        self._listen(topics.REQUESTS, self._hear_request, then_dispatch=True)
        self._listen(topics.REPLIES, selector.hear_reply, then_dispatch=True)
        self._listen(topics.SCORES, selector.hear_score, then_dispatch=True)
        self._listen(topics.INSTRUCTIONS, self._hear_instruction, then_dispatch=True)
        for topic in (topics.STOP, topics.STOP_REPEATS):
            self._listen(topic, self._hear_stop, then_dispatch=True)
        self._listen(topics.RELEASE, self._hear_release, then_dispatch=True)
        self._listen(topics.HEARTBEATS, selector.hear_presence)
        self._listen(topics.SUGGESTIONS, selector.suggestions.hear, then_dispatch=True)
        self._listen(topics.LINKS, selector.hear_links)
        self._listen(topics.PATHS, selector.paths.hear_report)
        self._follow()
        for name, description in _TUNABLE.items():
            usual = float(getattr(self.mission.help, name))
            self.host.tunable(name, usual, SECONDS, description, partial(self._tune, name))
        if info := selector.state.info:
            info = withholding_readings(info) if self.service else info
            self.bus.publisher(topics.RUN_INFO)(replace(info, format_version=FORMAT_VERSION))
        self._send_roster, self._roster = self.bus.publisher(topics.ROSTER), RosterView(selector)
        self._gather = self.bus.every(GATHER_S, self._tick)
        self.bus.every(TICK_S, self._tick)
        self.bus.every(1.0, self._each_second)
        gc.freeze()  # A full collection of what was imported would hold up an offer.

    def reload(self, mission: Mission) -> None:
        self._selector.reload(mission)
        self._follow()
        for name in _TUNABLE:
            self.host.show(name, float(getattr(mission.help, name)))

    def close(self) -> None:
        self._attempt(self._selector.stops.write)
        self._selector.journal.close()

    def _tune(self, name: str, value: Any) -> None:
        mission = self._selector.mission
        if value != getattr(mission.help, name):
            self._selector.reload(replace(mission, help=replace(mission.help, **{name: value})))
            self.complain("help", f"{name} is {value:g}, until a reload or a restart")

    def _prior(self) -> list[Lesson]:
        carry_over(self.mission, self.out)
        return starting_lessons(self.mission, self._warn)

    def _follow(self) -> None:
        """Join each rover's and operator's own topics."""
        selector = self._selector
        for name in self._rovers.keys() - selector.state.rovers.keys():
            self._rovers.pop(name).close()
        for name in self._operators.keys() - selector.state.team.keys():
            self._operators.pop(name).close()
            del self._send_question[name]
        for name in selector.state.rovers.keys() - self._rovers.keys():
            ends = self._rovers[name] = self.bus.branch()
            ends.subscribe(topics.SAFETY.of(name), partial(self._attempt, selector.hear_safety))
        for name in selector.state.team.keys() - self._operators.keys():
            ends = self._operators[name] = self.bus.branch()
            hear = partial(self._attempt, selector.hear_indicators, name)
            ends.subscribe(topics.INDICATORS.of(name), hear)
            self._send_question[name] = ends.publisher(topics.QUESTION.of(name))

    def _listen(
        self, topic: topics.Topic[Any], hear: Callable[[Any], None], then_dispatch: bool = False
    ) -> None:
        def receive(record: Any) -> None:
            self._attempt(hear, record)
            if then_dispatch and self._gather.is_canceled():
                self._gather.reset()

        self.bus.subscribe(topic, receive)

    def _hear_request(self, request: HelpRequest) -> None:
        try:
            self._selector.hear_request(request)
        except RefusedRequestError as error:
            refusal = Refusal(stamp_s=self.now_s(), request_id=request.id, rover=request.rover)
            self._send_refusal(replace(refusal, reason=str(error), code=error.code))
            raise

    def _hear_instruction(self, order: Instruction) -> None:
        if order.action in (Action.ACKNOWLEDGE, *MEMORY_ACTIONS):
            return
        receipt = Receipt(
            stamp_s=self.now_s(), id=order.id, sender=order.sender, action=order.action
        )
        with self._refusing(receipt, JournalWriteError):
            self._selector.hear_instruction(order)
            self._send_receipt(receipt)

    def _hear_stop(self, stop: Stop) -> None:
        with self._refusing(Receipt(id=stop_id(stop), sender=stop.owner, action="stop")):
            self._selector.stops.hear_stop(stop, later=True)  # A site's STOP ALL is hundreds.

    def _hear_release(self, release: Release) -> None:
        with self._refusing(Receipt(sender=release.sender, action="release"), JournalWriteError):
            self._selector.stops.hear_release(release)

    @contextmanager
    def _refusing(self, receipt: Receipt, also: type[Exception] = RefusedError) -> Iterator[None]:
        try:
            yield
        except (RefusedError, also) as error:
            self._send_receipt(replace(receipt, stamp_s=self.now_s(), refusal=str(error)))
            raise

    def _attempt(self, action: Callable[..., None], *records: Any) -> None:
        selector, steady_s = self._selector, self.bus.steady_s()
        try:
            if selector.steady_s and (stalled_s := steady_s - selector.steady_s) > STALL_S:
                selector.wake(stalled_s)
                self.complain("stall", f"held up for {stalled_s:.0f} s; nobody is charged for it")
            resets = selector.clock_resets
            selector.set_time(self.now_s(), steady_s)
            if selector.clock_resets != resets:
                self.complain("clock", "the mission clock went back; all leases were revoked")
            action(*records)
        except RefusedError as refusal:
            self.complain("messages", f"refused: {refusal}")
        except JournalWriteError as error:
            self.diagnose("journal", ERROR, f"{error}. Every robot is stopped until then")
        except JournalDamagedError as error:
            self.diagnose("journal", ERROR, str(error))
            self._upkeep.give_up(error)
            self.exit_status = RELOAD_STATUS

    def _open_history(self) -> None:
        self._announcers: dict[type, Callable[[Any], None]] = {
            Decision: self._history.publisher(topics.DECISIONS),
            Outcome: self._history.publisher(topics.OUTCOMES),
            Reply: self._history.publisher(topics.RESPONSES),
            HelpRequest: self._history.publisher(topics.REQUESTS),
        }

    def _announce_afresh(self) -> None:
        """The publishers keep old decisions, with their physiology, for whoever joins late."""
        self._history.close()
        self._open_history()
        announce_again(self._selector, self._announce, service=self.service)

    def _announce(self, entry: Announcement) -> None:
        self._announcers[type(entry)](entry)

    def _send_questions(self) -> None:
        for case in self._selector.state.active:
            send = self._send_question.get(case.operator)
            if send and case.is_question and self._shown.get(case.operator) != case.lease_id:
                self._shown[case.operator] = case.lease_id
                picture = self._selector.journal.picture(case.key)
                send(replace(case.request, picture=picture))

    def _tick(self) -> None:
        self._gather.cancel()
        selector = self._selector
        self._attempt(selector.stops.write)
        self._attempt(selector.expire)
        self._attempt(selector.dispatch)
        self._attempt(selector.settle)
        since_s = self.bus.steady_s() - self._board_s
        changed = self._board_revision != selector.revision or selector.stops.answer_due
        if since_s >= BOARD_S or (changed and since_s >= TICK_S / 2):
            self._board_s, self._board_revision = self.bus.steady_s(), selector.revision
            if not selector.frozen:  # The list says that its stops are stored.
                self._send_stops(selector.stops.listing())
            self._attempt(self._send_questions)
            self._send_board(board_of(selector))
        self._attempt(self._upkeep.step)

    def _each_second(self) -> None:
        selector = self._selector
        self._attempt(selector.settle)
        self._attempt(self._thaw if selector.frozen else selector.pulse)
        if roster := self._roster.news():
            self._send_roster(roster)
        policy = selector.state.policy
        if policy.faults != self._policy_faults:
            self._policy_faults = policy.faults
            self.diagnose("policy", ERROR, policy.fault)
        self._attempt(self._upkeep.each_second)
        self.diagnose("repair", ERROR if selector.damage else OK, selector.damage or "none")

    def _thaw(self) -> None:
        self._selector.thaw()
        self.diagnose("journal", OK, "can be written again")
