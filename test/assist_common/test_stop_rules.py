"""Panels, plain programs, routers and a selector, over a network that does its worst."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from assist_common.errors import RefusedError
from assist_common.records import Command, Release, Stop, Stops
from assist_common.stops.book import StopBook
from assist_common.stops.sender import StopSender
from assist_robot.router import Drive, Router
from assist_robot.selector_link import SelectorLink
from assist_selector.startup import open_selector
from assist_selector.views import board_of
from support.selector_bench import make_mission

ROVERS, PANELS = ["r1", "r2"], ["supervisor", "a", "b"]
HOLDERS = ["selector", *ROVERS]
MISSION = make_mission(rovers=ROVERS, policy="random")
SCOPE, SKEW_S = st.sampled_from(["", *ROVERS]), st.sampled_from([-30.0, -0.5, 0.0, 0.5, 30.0])


@dataclass(frozen=True)
class Wish:
    """What somebody asked for, and its place in the true order of things."""

    who: str
    rover: str
    turn: int


class World(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.now_s, self.turn = 100.0, 0
        self.mail, self.up, self.outputs = [], {}, {}
        self.releases, self.wish_of = [], {}
        self.must_hold = {name: set() for name in HOLDERS}
        self.skews_s, self.files = {}, {}
        for name in (*HOLDERS, *PANELS):
            self.start(name)
        self.calm(2.5)

    @initialize(skews_s=st.fixed_dictionaries(dict.fromkeys(PANELS, SKEW_S)))
    def set_clocks(self, skews_s):
        self.skews_s = skews_s

    def start(self, name):
        if name == "selector":
            self.up[name] = open_selector(MISSION, self.folder, lambda _: None)
        elif name in ROVERS:
            stops = SelectorLink(self.files.get(name, StopBook()), self.now_s)
            sent = self.outputs[name] = []
            self.up[name] = stops, Router(MISSION, name, stops, sent.append)
            self.must_hold[name] |= self.must_hold["selector"]
        else:
            self.up[name] = StopSender(name, partial(self.from_panel, name), lambda: self.now_s)

    def wish(self, who, rover):
        self.turn += 1
        self.now_s += 0.001
        return Wish(who, rover, self.turn)

    def post(self, message, wishes, readers):
        self.mail += [(reader, message, frozenset(wishes)) for reader in readers]

    def from_panel(self, name, message):
        if isinstance(message, Stop):
            wish = self.wish_of.setdefault(message, Wish(name, message.rover, self.turn))
            self.post(message, [wish], HOLDERS)
        else:
            self.post(message, [], ["selector"])

    def deliver(self, reader, message, wishes):
        if reader not in self.up:
            return
        process = self.up[reader]
        with suppress(RefusedError):
            if reader == "selector":
                process.set_time(self.now_s, self.now_s)
                getattr(process.stops, f"hear_{type(message).__name__.lower()}")(message)
            elif reader in PANELS:
                (process.hear_stops if isinstance(message, Stops) else process.hear_safety)(message)
            elif isinstance(message, Stop):
                process[0].hear_stop(message, [reader], self.now_s)
            else:
                getattr(process[0], f"hear_{type(message).__name__.lower()}")(message)
        if reader in ROVERS:
            self.files[reader] = process[0].book.copy()
            if isinstance(message, Stops) and message.selector_id != process[0].selector_id:
                return
            wishes = {wish for wish in wishes if wish.rover in ("", reader)}
        if reader in HOLDERS:
            self.must_hold[reader] |= wishes

    def pass_time(self):
        self.now_s += 0.3
        for name, process in self.up.items():
            if name == "selector":
                process.set_time(self.now_s, self.now_s)
                process.expire()
                self.post(process.stops.listing(), self.must_hold[name], [*ROVERS, *PANELS])
                self.post(board_of(process), [], ROVERS)
            elif name in ROVERS:
                process[1].tick(self.now_s, self.now_s)
                safety = process[1].safety(self.now_s)
                own = {w for w in self.must_hold[name] if w.rover in ("", name)}
                self.post(safety, own if safety.knows_stops else [], ["selector", *PANELS])
            else:
                process.tick()

    @rule(name=st.sampled_from(PANELS), rover=SCOPE)
    def press_stop(self, name, rover):
        self.wish(name, rover)
        self.up[name].stop(rover, self.now_s + self.skews_s[name])

    @rule(name=st.sampled_from(PANELS), rover=SCOPE)
    def press_resume(self, name, rover):
        shown = [s for s in self.up[name].in_force(ROVERS) if rover in ("", s.rover)]
        self.releases.append(self.wish(name, rover))
        self.up[name].release(shown, self.now_s + self.skews_s[name])

    @rule(name=st.sampled_from(["a", "b"]), rover=SCOPE)
    def ask_to_lift_every_stop(self, name, rover):
        self.releases.append(self.wish(name, ""))
        for stop in self.up[name].in_force(ROVERS):
            self.post(Release(sender=name, stops=(stop,)), [], ["selector"])

    @rule(who=st.sampled_from(["plc", "a"]), rover=SCOPE)
    def publish_a_stop_with_no_number(self, who, rover):
        self.post(Stop(owner=who, rover=rover), [self.wish(who, rover)], HOLDERS)

    @precondition(lambda self: self.mail)
    @rule(picks=st.lists(st.integers(0, 200), min_size=1, max_size=8), again=st.booleans())
    def deliver_some(self, picks, again):
        for pick in picks:
            if self.mail:
                place = -1 - pick % len(self.mail)
                self.deliver(*(self.mail[place] if again else self.mail.pop(place)))
                self.nothing_moves_under_a_stop()

    @rule(reader=st.sampled_from(HOLDERS), keep=st.booleans(), backwards=st.booleans())
    def deliver_all_to(self, reader, keep, backwards):
        for letter in self.mail[:: -1 if backwards else 1]:
            if letter[0] == reader:
                self.deliver(*letter)
                self.nothing_moves_under_a_stop()
        if not keep:
            self.lose(reader)

    @rule(reader=st.sampled_from([*HOLDERS, *PANELS]))
    def lose(self, reader):
        self.mail = [letter for letter in self.mail if letter[0] != reader]

    @rule(steps=st.sampled_from([1, 2, 20]))
    def wait(self, steps):
        for _ in range(steps):
            self.pass_time()
        self.mail = self.mail[:60] + self.mail[60:][-60:]

    @rule(seconds=st.sampled_from([0.3, 2.5]))
    def calm(self, seconds):
        """New messages get through, while the old stay on their way."""
        delayed, self.mail = self.mail, []
        for _ in range(round(seconds / 0.3)):
            self.pass_time()
            mail, self.mail = self.mail, []
            for letter in mail:
                self.deliver(*letter)
        self.mail = delayed + mail

    @rule(name=st.sampled_from([*HOLDERS, *PANELS]), back_at_once=st.booleans())
    def kill_or_start(self, name, back_at_once):
        if process := self.up.pop(name, None):
            if name == "selector":
                process.journal.close()
            if name in HOLDERS and not back_at_once:
                return
        self.start(name)

    def moves(self, rover):
        command = Command(sender="autonomy", drive=1.0)
        self.outputs[rover].clear()
        self.up[rover][1].hear_command(
            command, from_autonomy=True, now_s=self.now_s, steady_s=self.now_s
        )
        return any(isinstance(out, Drive) and out.speed_mps for out in self.outputs[rover])

    def unreleased(self, wishes, rover):
        return [
            wish
            for wish in wishes
            if wish.rover in ("", rover)
            and not any(
                release.turn > wish.turn
                and release.who in (wish.who, "supervisor")
                and release.rover in ("", rover)
                for release in self.releases
            )
        ]

    @invariant()
    def nothing_moves_under_a_stop(self):
        """One that the router ever heard of, or that the selector had stored when it started."""
        for rover in self.up.keys() & ROVERS:
            assert not (self.moves(rover) and self.unreleased(self.must_hold[rover], rover))

    def teardown(self):
        try:
            self.every_stop_arrives_and_the_supervisor_can_lift_them_all()
        finally:
            if "selector" in self.up:
                self.up["selector"].journal.close()
            shutil.rmtree(self.folder)

    def every_stop_arrives_and_the_supervisor_can_lift_them_all(self):
        repeated = {self.wish_of[stop] for name in PANELS for stop in self.up[name].unstored}
        for name in set(HOLDERS) - self.up.keys():
            self.start(name)
        self.calm(2.5)
        for rover in ROVERS:
            heard = repeated.union(*self.must_hold.values())
            assert not (self.moves(rover) and self.unreleased(heard, rover))
        panel = self.up["supervisor"]
        panel.release(panel.in_force(ROVERS), self.now_s)
        self.calm(2.5)
        assert all(map(self.moves, ROVERS))
        assert not any(self.up[name].unstored or self.up[name].releasing for name in PANELS)


TestStops = World.TestCase
TestStops.settings = settings(max_examples=120, stateful_step_count=25)
