"""A console and an overview with their own clocks, and records to feed them."""

import io
from dataclasses import replace
from random import Random

from PIL import Image

from assist_common import records as r
from assist_common.frame import Frame
from assist_common.pace import speed_share
from assist_common.pose import Pose
from support.selector_bench import asking
from teleop_ui.operator.claim import LISTEN_S
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.screen import operator_screen
from teleop_ui.operator.seat import Seat
from teleop_ui.operator.status import status_of
from teleop_ui.screen.parts import within
from teleop_ui.supervisor.overview import Overview

SAFETY = r.Safety(
    rover="r1",
    knows_stops=True,
    has_camera=True,
    picture_slow_s=1.0,
    picture_stop_s=2.0,
    creep_share=0.2,
)
CART = r.RoverInfo(
    id="r1",
    camera_topics=("front/compressed", "rear"),
    camera_names=("Front", "Rear"),
    scan_topic="scan",
    map_topic="map",
    pose_topic="amcl_pose",
    battery_topic="battery",
    speed_mps=0.5,
    side_mps=0.3,
    turn_rps=1.0,
)
TASKS = ("grasping", "navigation", "sample_handling")


def frame(stamp_s=1.0, width=8, height=6, encoding="rgb8", pixel=b"\xc0\x20\x10"):
    return Frame(stamp_s, width, height, len(pixel) * width, encoding, pixel * width * height)


def packed(kind="JPEG", size=(16, 12), mode="RGB", colour=(200, 30, 20)):
    Image.new(mode, size, colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


class ConsoleRig:
    """Stands where the selector and the router do, for the operator `pat`."""

    def __init__(self, **entry):
        self.now_s, self.steady_s = 100.0, 5000.0
        self.sent, self.samples, self.claims = [], [], []
        self.stops, self.safety = r.Stops(), SAFETY
        self.board = r.Board()
        self.control = r.ControlState(rover="r1", mode="autonomy")
        self.connected = True
        self.seat = Seat("pat", lambda: self.now_s, lambda record, _: self.sent.append(record))
        self.console = OperatorConsole(
            self.seat,
            send_samples=self.samples.append,
            send_claim=self.claims.append,
            mission_s=lambda: self.now_s,
            steady_s=lambda: self.steady_s,
            rng=Random(1),
        )
        entry["round_trip_s"] = 2 * entry.get("link_delay_s", 0.0)
        team = (r.Member(id="pat", location="EVA", **entry), r.Member(id="sim_a", simulated=True))
        self.seat.tick(self.steady_s)
        self.seat.hear(r.Roster(operators=team, rovers=("r1", "r2")))
        self.wait(self.seat.delay_s + LISTEN_S + 0.1)

    def wait(self, seconds=0.05, speed=1.0):
        for _ in range(round(seconds / 0.05)):
            self.now_s += 0.05 * speed
            self.steady_s += 0.05
            self.seat.tick(self.steady_s)
            if self.connected:
                self.seat.hear(replace(self.board, stamp_s=self.now_s))
                self.seat.hear(self.stops)
            if self.safety:
                self.seat.hear(self.control, self.control.rover)
                self.seat.hear(replace(self.safety, rover=self.control.rover), self.control.rover)
            self.console.tick()

    def show(self, **changes):
        self.board = replace(self.board, **changes)
        self.wait(self.seat.delay_s + 0.1)

    def offer(self, task_type="navigation", state="offered", lease_id=7, **request):
        fields = {"rover": "r1", "reason": "No progress for 8 s.", "goal": (9.0, 4.0), **request}
        ticket = r.Ticket(
            request=r.HelpRequest(id="q", task_type=task_type, difficulty=2.0, **fields),
            state=state,
            operator="pat",
            lease_id=lease_id,
            deadline_s=self.now_s + 20,
            round_trip_s=self.seat.member.round_trip_s,
        )
        self.show(tickets=(ticket,))

    def lease(self, task_type="navigation", lease_id=7, **request):
        self.control = r.ControlState(
            rover=request.get("rover", "r1"), mode="operator", operator="pat", lease_id=lease_id
        )
        self.offer(task_type, "leased", lease_id, **request)

    def ask(self, kind="choice", picture=b"", **request):
        self.offer("path", **request)
        choices = ("clear", "blocked") if kind == "choice" else ()
        request = self.board.tickets[0].request
        self.seat.hear(asking(request, kind=kind, choices=choices, picture=picture))

    @property
    def responses(self):
        """The replies that say more than yes, no or done."""
        return [
            each for each in self.of(r.Reply) if each.answer in ("answered", "passed", "on_site")
        ]

    @property
    def screen(self):
        return operator_screen(self.console, status_of(self.console))

    def part(self, name):
        """Of the screen, or None."""
        groups = filter(None, (self.screen.draft, self.screen.body))
        return next((p for group in groups for p in within(group) if p.name == name), None)

    def settle(self):
        """Wait until nothing on the screen is new."""
        self.console._look()
        while not all(each.settled(self.steady_s) for each in self.console.aims.shown.values()):
            self.wait()

    def tap(self, *actions):
        for action in actions:
            self.settle()
            self.console.press("tap", action)
            self.console.release("tap")

    def end(self, ending="recovered", score=0.9):
        self.control = r.ControlState(rover="r1", mode="autonomy")
        offer = {"request_id": "q", "decision_id": self.board.tickets[0].lease_id, "rover": "r1"}
        outcome = r.Outcome(
            id=1, operator="pat", ending=ending, score=score, duration_s=12, **offer
        )
        self.seat.hear(replace(outcome, stamp_s=self.now_s))
        self.show(tickets=())

    def hold(self, *stops, stored=True):
        """The router obeys these stops, and the selector stores them."""
        self.safety = replace(self.safety, stops=stops)
        self.stops = r.Stops(stops=stops) if stored else self.stops
        self.show()

    def of(self, kind):
        return [record for record in self.sent if isinstance(record, kind)]

    @property
    def command(self):
        return self.of(r.Command)[-1]

    @property
    def speed(self):
        """The share of full speed that a router makes of the last command."""
        command = self.command
        return command.drive * speed_share(command.picture_age_s, self.safety, creep=command.creep)


class OverviewRig:
    """A mission under way, with `choices` decisions made and learned from."""

    def __init__(self, choices=12):
        self.steady_s, self.orders = 0.0, []
        self.view = view = Overview(self.orders.append, lambda: self.steady_s)
        estimates = tuple(r.Estimate(task_type=t, estimate=0.04, uncertainty=0.01) for t in TASKS)
        team = (
            r.Member(id="pat", location="EVA", state="driving", recoveries=6, estimates=estimates),
            r.Member(id="sim_a", location="Earth", simulated=True, state="free", link_delay_s=1.0),
        )
        request = r.HelpRequest(id="q", rover="r1", task_type="navigation", reason="No progress.")
        ticket = r.Ticket(request=request, state="leased", operator="pat", deadline_s=390.0)
        subtasks = (
            r.Subtask(name="Drill", status="done"),
            r.Subtask(name="Drive home", status="failed", goal=(9.0, 4.0)),
        )
        view.hear(r.RunInfo(name="Sample run", policy="adaptive", sim_time=True))
        view.hear(r.Roster(operators=team, rovers=("r1",)))
        view.hear(r.Board(stamp_s=300.0, tickets=(ticket,), recoveries=choices))
        view.hear(r.Plan(subtasks=subtasks, current=1), "r1")
        view.hear(r.ControlState(mode="operator", operator="pat"), "r1")
        view.hear(Pose(x_m=1.0, y_m=2.0), "r1")
        self.indicate(r.Indicator(name="heart_rate_bpm", value=71.0, age_s=0.5))
        for number in range(1, choices + 1):
            self.choose(number, team[number % 2].id, TASKS[number % 3])

    def report(self, mode="autonomy", **safety):
        """One word from r1's router."""
        self.view.hear(r.ControlState(mode=mode), "r1")
        self.view.hear(replace(SAFETY, **safety), "r1")

    def indicate(self, *indicators):
        self.view.hear(r.Indicators(stamp_s=300.0, indicators=indicators), "pat")

    def choose(self, number, operator, task_type):
        candidates = tuple(
            r.Candidate(operator=name, estimate=level, uncertainty=0.03 / number)
            for name, level in (("pat", 0.04), ("sim_a", 0.02))
        )
        common = {"id": number, "rover": "r1", "operator": operator, "task_type": task_type}
        common["stamp_s"] = number / 10
        self.view.hear(
            r.Decision(**common, method="policy", why="Quickest.", candidates=candidates)
        )
        earned = {"score": 0.9, "duration_s": 30.0, "reward": 0.03}
        self.view.hear(
            r.Outcome(**common, **earned, decision_id=number, ending="recovered", lesson=number)
        )


class FleetRig(OverviewRig):
    """A service whose robots are all at work."""

    def __init__(self, robots=100, choices=12):
        super().__init__(choices)
        names = tuple(f"cart_{n + 1}" for n in range(robots))
        robots = tuple(replace(CART, id=name) for name in names)
        self.view.hear(replace(self.view.roster, rovers=names, robots=robots))
        self.wait_for_help()
        for name in names:
            self.report(name)

    def report(self, rover, mode="autonomy", **safety):
        self.view.hear(r.ControlState(mode=mode), rover)
        self.view.hear(replace(SAFETY, rover=rover, **safety), rover)

    def wait_for_help(self, *rovers):
        requests = (r.HelpRequest(id=name, rover=name, task_type="docking") for name in rovers)
        tickets = tuple(r.Ticket(request=request, state="queued") for request in requests)
        self.view.hear(replace(self.view.board, tickets=tickets))
