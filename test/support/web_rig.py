"""The web server's logic before a real selector, with tabs on links that can be slow or stall."""

import json
import math
import struct
from collections import deque
from dataclasses import replace
from random import Random

from assist_common import records as r
from assist_common.errors import RefusedError
from assist_common.pace import speed_share
from assist_selector.views import RosterView
from assist_server.accounts.logins import Logins
from assist_server.accounts.users import User, editing_users
from assist_server.audit.log import AUDIT_FILE, Audit
from assist_server.audit.witness import Witness
from assist_server.pages.open_pages import Clocks, OpenPages
from assist_server.pages.page import Page
from support.panel_rig import SAFETY
from support.selector_bench import Bench
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.seat import Seat
from teleop_ui.supervisor.overview import Overview

STEP_S = 0.01
ROLES = {"pat": "operator", "lee": "operator", "sam": "supervisor", "vic": "viewer"}


class Tab:
    """Answers as the page's script does. While `stalled`, its link holds everything back."""

    def __init__(self, rig, name, *, one_way_s=0.0, bits_per_s=math.inf, tab="", seat=True):
        self.one_way_s, self.bits_per_s = one_way_s, bits_per_s
        self.view, self.closed, self.stalled = None, None, False
        self.tick, self.texts, self.notices, self.stopped, self.pictures = 0, [], [], [], []
        self._rig, self._down, self._up, self._free_s = rig, deque(), deque(), 0.0
        logins = rig.pages.logins
        cookie = logins.begin(name, logins.users[name])
        self.page = Page(logins.identify(cookie), cookie, tab, self, rig.steady_s)
        rig.pages.join(self.page, wants_seat=seat)
        rig.tabs.append(self)
        self.say("look", action="drive" if ROLES[name] == "operator" else "fleet")
        self.say("focus", number=1)

    def send(self, message):
        now_s = self._rig.steady_s()
        self._free_s = max(self._free_s, now_s) + 8 * len(message) / self.bits_per_s
        self._down.append((self._free_s + self.one_way_s, now_s, message))

    def close(self, code, reason):
        self.closed = code

    def leave(self):
        self._rig.pages.part(self.page)
        self._rig.tabs.remove(self)

    def say(self, do, **fields):
        message = json.dumps({"do": do, "tick": self.tick, **fields})
        self._up.append((self._rig.steady_s() + self.one_way_s, message))

    def press(self, action, number=1):
        self.say("press", action=action, number=number)

    @property
    def title(self):
        return (self.view["seat"]["banner"] if self.view["seat"] else self.view["headline"])[
            "title"
        ]

    def step(self, now_s):
        while not self.stalled and self._down and self._down[0][0] <= now_s:
            _, sent_s, message = self._down.popleft()
            if isinstance(message, bytes):
                self.pictures.append((now_s - sent_s, len(message)))
                self.say("drawn", number=struct.unpack_from(">BI", message)[1])
            else:
                self._hear(message)
        while not self.stalled and self._up and self._up[0][0] <= now_s:
            self._rig.pages.hear(self.page, self._up.popleft()[1])

    def _hear(self, text):
        message = json.loads(text)
        self.tick = message["tick"]
        self.texts.append(text)
        self.notices += [message["notice"]] if "notice" in message else []
        self.stopped += message.get("stopped", [])
        for place, value in message.get("changes", ()):
            self.view = put(self.view, place, value)
        self.say("echo")


def put(whole, place, value):
    if not place:
        return value
    whole[place[0]] = put(whole[place[0]], place[1:], value)
    return whole


class WebRig:
    """`pat` is the mission's one operator, and `r1` its robot. The rig stands for r1's router."""

    def __init__(self, folder, password="", **mission):
        self.folder = folder
        limits = {"offer_timeout_s": 300, "recovery_limit_s": 300}
        self.bench = Bench(folder, operators=("pat",), help=limits, **mission)
        self.bench.present = {}
        self.selector_up, self.camera, self.arm = True, None, None
        self.tabs, self.consoles, self.commands, self.complaints = [], [], [], []
        self.sent, self.watched = [], set()
        self._watchers, self._steps, self._told = [], 0, 0
        self._roster = RosterView(self.bench.selector)
        with editing_users(folder) as users:
            users |= {name: User(role=role, password=password) for name, role in ROLES.items()}
        self.witness = Witness(Audit(folder, self.complaints.append))
        self.overview = Overview(self._send, self.steady_s)
        self.pages = OpenPages(
            self.overview,
            self,
            Logins(folder, self.mission_s, self.complaints.append),
            Audit(folder, self.complaints.append),
            Clocks(self.steady_s, self.mission_s),
        )

    def steady_s(self):
        return self.bench.steady_s

    def mission_s(self):
        return self.bench.now_s

    def open(self, operator):
        console = OperatorConsole(
            Seat(operator, self.mission_s, lambda record, _: self._send(record)),
            send_samples=print,
            send_claim=lambda claim: None,
            mission_s=self.mission_s,
            steady_s=self.steady_s,
            rng=Random(1),
        )
        self.consoles.append(console)
        return console

    def close(self, console):
        console.close()
        self.consoles.remove(console)

    def watch(self, rover, see):
        self.watched.add(rover)
        self._watchers.append(see)
        return lambda: self._watchers.remove(see)

    def look(self, rover, look):
        pass

    def wait(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.bench.wait(STEP_S)
            self._steps += 1
            if self._steps % 10 == 1:
                self._publish()
            if self.camera and self._steps % 7 == 0:
                frame = replace(self.camera, stamp_s=self.mission_s())
                for see in self._watchers:
                    see(frame)
                for console in self.consoles:
                    for camera in console.cameras or (0,):
                        console.on_frame(frame, camera)
            for console in self.consoles:
                console.seat.tick(self.steady_s())
            self.pages.tick()
            for tab in self.tabs:
                tab.step(self.steady_s())

    def driver(self, **link):
        """A tab of pat's, in control of r1."""
        tab = Tab(self, "pat", **link)
        self.wait(2.5)
        self.bench.ask(reason="<b>Blocked</b>")
        self.wait(1.0)
        tab.press("accept")
        self.wait(1.0)
        assert tab.title == "YOU have control of r1"
        return tab

    def moved_s(self):
        """When a command to move last went out."""
        return max((at_s for at_s, command in self.commands if command.drive), default=-math.inf)

    @property
    def moving(self):
        command = self.commands[-1][1] if self.commands else r.Command()
        seen = not self.camera or speed_share(command.picture_age_s, SAFETY, creep=command.creep)
        return bool(command.drive and seen)

    @property
    def stops(self):
        return [*self.bench.selector.state.stops.held.values()]

    def audited(self):
        entries = map(json.loads, (self.folder / AUDIT_FILE).read_text().splitlines())
        return [(entry["user"], entry["event"]) for entry in entries]

    def hear(self, news, rover=""):
        self.overview.hear(news, rover)
        self.witness.hear(news)

    def _send(self, record):
        selector = self.bench.selector
        self.sent.append(record)
        if isinstance(record, r.Release | r.Instruction):
            self.witness.hear(record)
        if isinstance(record, r.Command):
            self.commands.append((self.steady_s(), record))
        elif self.selector_up:
            if isinstance(record, r.Release):  # The overview hears that topic too.
                self.overview.hear(record)
            {
                r.Presence: selector.hear_presence,
                r.Reply: selector.hear_reply,
                r.Stop: selector.stops.hear_stop,
                r.Release: selector.stops.hear_release,
                r.Instruction: self._instruct,
                r.Event: lambda _: None,
            }[type(record)](record)

    def _instruct(self, order):
        receipt = r.Receipt(id=order.id, sender=order.sender, action=order.action)
        try:
            self.bench.selector.hear_instruction(order)
        except RefusedError as error:
            receipt = replace(receipt, refusal=str(error))
        self.hear(receipt)

    def _publish(self):
        board, stops = self.bench.board, self.bench.selector.stops.listing()
        held = {"mode": "autonomy"}
        for ticket in (each for each in board.tickets if each.request.rover == "r1"):
            held = {"mode": "operator", "operator": ticket.operator, "lease_id": ticket.lease_id}
        news = [
            (r.ControlState(**held), "r1"),
            (replace(SAFETY, stops=stops.stops, has_camera=bool(self.camera)), "r1"),
        ]
        if self.arm:
            news.append((replace(self.arm, stamp_s=self.mission_s()), "r1"))
        if self.selector_up:
            events, self._told = self.bench.heard[self._told :], len(self.bench.heard)
            events = [each for each in events if not isinstance(each, r.HelpRequest)]
            news += [(each, "") for each in (self._roster.roster(), board, stops, *events)]
        for record, rover in news:
            self.hear(record, rover)
            for console in self.consoles:
                console.seat.hear(record, rover)
