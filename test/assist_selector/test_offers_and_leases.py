"""Any order of requests, answers, paths, scores, orders, silences, resets and restarts."""

import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from assist_common.errors import RefusedError
from assist_common.records import Decision, Instruction, Outcome, Score
from assist_selector.journal import FILE_NAME, read_journal
from assist_selector.ledger import is_announced
from assist_selector.policies.base import Situation
from support.selector_bench import Bench, release, stop

OPERATORS = ["a", "b", "c"]
ROVERS = ["r1", "r2", "r3", "r4"]
RECENT = st.integers(1, 4)
PROBE = Situation("navigation", 1.0, {name: {} for name in OPERATORS})


class Offers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        operators = ["a", {"id": "b", "min_gap_s": 5}, {"id": "c", "qualifications": ["grasping"]}]
        self.bench = Bench(self.folder, operators=operators, rovers=ROVERS)
        self.admitted = set()

    def offer(self, back):
        decisions = self.bench.decisions
        return decisions[-min(back, len(decisions))]

    @rule(
        asks=st.lists(st.tuples(st.sampled_from(ROVERS), st.integers(0, 6)), min_size=1),
        task_type=st.sampled_from(["navigation", "grasping"]),
    )
    def ask(self, asks, task_type):
        for rover, number in asks:
            with suppress(RefusedError):
                self.bench.request(f"{rover}.{number}", rover, task_type)
                self.admitted.add(f"{rover}.{number}")
        self.bench.selector.dispatch()

    @precondition(lambda self: self.bench.decisions)
    @rule(back=RECENT, answer=st.sampled_from(["accept", "accept", "decline", "finish"]))
    def reply(self, back, answer):
        self.bench.reply(answer, self.offer(back))

    @precondition(lambda self: self.bench.decisions)
    @rule(back=RECENT, score=st.floats(0, 1), complete=st.booleans(), accept=st.booleans())
    def score(self, back, score, complete, accept):
        offer = self.offer(back)
        if accept:
            self.bench.reply("accept", offer)
        self.bench.score(score, complete, offer)

    @precondition(lambda self: self.bench.decisions)
    @rule(
        back=RECENT,
        number=st.sampled_from([1, 1, 2]),
        hand_back=st.booleans(),
        then=st.sampled_from(["following", "following", "failed", "arrived", "cancel_path"]),
    )
    def path(self, back, number, hand_back, then):
        offer = self.offer(back)
        self.bench.send_path(offer, number, hand_back)
        if then == "cancel_path":
            self.bench.reply(then, offer, number=number)
        else:
            self.bench.follow(2, offer, then, number=number)

    @rule(
        action=st.sampled_from(["take_control", "give_back"]),
        rover=st.sampled_from(ROVERS),
        operator=st.sampled_from(["", "a", "b"]),
    )
    def control(self, action, rover, operator):
        order = Instruction(action=action, rover=rover, operator=operator, reason="why")
        with suppress(RefusedError):
            self.bench.selector.hear_instruction(order)
        self.admitted |= {t.request.id for t in self.bench.board.tickets if t.request.opened_by}

    @precondition(lambda self: self.bench.decisions)
    @rule(back=RECENT)
    def withdraw(self, back):
        offer = self.offer(back)
        self.bench.selector.hear_score(
            Score(request_id=offer.request_id, rover=offer.rover, withdrawn=True)
        )

    @precondition(lambda self: self.bench.decisions)
    @rule(back=RECENT, operator=st.sampled_from(OPERATORS))
    def reassign(self, back, operator):
        order = Instruction(
            action="reassign", request_id=self.offer(back).request_id, operator=operator
        )
        with suppress(RefusedError):
            self.bench.selector.hear_instruction(order)

    @rule(
        action=st.sampled_from(["pause", "stop", "go", "go", "go"]),
        rover=st.sampled_from(["", "", "r1"]),
    )
    def order(self, action, rover):
        selector = self.bench.selector
        if action == "stop":
            stop(selector, rover)
        elif action == "pause":
            selector.hear_instruction(Instruction(action="pause"))
        else:
            release(selector, rover or None)
            selector.hear_instruction(Instruction(action="unpause"))

    @rule(operator=st.sampled_from(OPERATORS), available=st.sampled_from([True, False, None]))
    def come_or_go(self, operator, available):
        self.bench.present[operator] = available
        if available is None:
            del self.bench.present[operator]

    @rule(seconds=st.sampled_from([0.1, 3, 6, 25, 160]))
    def wait(self, seconds):
        self.bench.wait(seconds)

    @rule()
    def reset_clock(self):
        self.bench.wait(1 - self.bench.now_s)

    @rule()
    def restart(self):
        self.bench.wait(0)
        lessons, model = self.learned()
        held = self.held()
        self.bench.restart()
        assert self.learned() == (lessons, model)
        assert self.held() >= held

    def learned(self):
        state = self.bench.selector.state
        return state.lessons, repr(asdict(state.policy.appraise(PROBE)))

    def held(self):
        tickets = self.bench.board.tickets
        return {(t.request.id, t.state, t.operator, t.lease_id) for t in tickets if t.operator}

    @invariant()
    def nobody_attends_to_two_and_no_rover_two_drivers(self):
        active = [t for t in self.bench.board.tickets if t.operator]
        attended = [t.operator for t in active if t.state in ("offered", "leased")]
        assert len(set(attended)) == len(attended)
        assert len({t.request.rover for t in active}) == len(active)

    @invariant()
    def outcomes_are_sound(self):
        for outcome in self.bench.outcomes:
            own_s = outcome.duration_s - outcome.free_s
            assert outcome.charged_s >= own_s >= outcome.pickup_s - 1e-9
            assert min(outcome.pickup_s, outcome.free_s) >= 0
            assert outcome.reward == outcome.score / outcome.charged_s

    def teardown(self):
        try:
            self.every_request_ends_once()
        finally:
            self.bench.selector.journal.close()
            shutil.rmtree(self.folder)

    def every_request_ends_once(self):
        bench = self.bench
        for _ in range(8):  # Each request that expires stops its rover.
            self.order("go", "")
            bench.wait(1000)
        assert bench.board.tickets == ()
        stored = list(read_journal(self.folder / FILE_NAME))
        decisions = [entry for entry in stored if isinstance(entry, Decision)]
        outcomes = [entry for entry in stored if isinstance(entry, Outcome)]
        assert set(map(repr, bench.heard)) == set(map(repr, filter(is_announced, stored)))
        assert Counter(o.request_id for o in outcomes if o.final) == Counter(self.admitted)
        ended = sorted(o.decision_id for o in outcomes if o.decision_id)
        assert ended == [d.id for d in decisions] == list(range(1, len(decisions) + 1))
        lessons = [o.lesson for o in outcomes if o.lesson]
        assert lessons == list(range(1, len(lessons) + 1))
        assert all(d.task_type == "grasping" for d in decisions if d.operator == "c")


TestOffers = Offers.TestCase
TestOffers.settings = settings(max_examples=60, stateful_step_count=40)
