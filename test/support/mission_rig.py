"""The logic of the whole loop in one process, on a flat kinematic ground with rocks and sand."""

import math
from collections import deque
from dataclasses import asdict, replace

from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import (
    SCORED_ENDINGS,
    Command,
    Decision,
    HelpRequest,
    Outcome,
    Presence,
    Reply,
    Score,
    ToolCommand,
)
from assist_common.repeater import Repeater
from assist_common.seeds import generator
from assist_common.stops.book import StopBook
from assist_common.subtasks import current_subtask
from assist_robot import router
from assist_robot.selector_link import SelectorLink
from assist_selector.client.requester import Requester
from assist_selector.startup import open_selector
from assist_selector.views import RosterView, board_of
from assist_sim.rover.arm import Arm
from assist_sim.rover.drive import Drive, PoseError
from assist_sim.rover.executive import Executive
from assist_sim.site import CHASSIS, site_for
from assist_tasks.registry import task_for
from task_monitor.monitor import Monitor
from teleop_ui.operator.seat import Seat
from teleop_ui.simulated.operator import SimulatedOperator

STEP_S = 0.1


def default_mission(**changes):
    """This rig's rover has no scanner and no arm."""
    mission = read_mission(default_mission_path())
    (task,) = mission.goals[0].tasks
    kept = tuple(each for each in task.subtasks if not task_for(each.type).has_props)
    goals = (replace(mission.goals[0], tasks=(replace(task, subtasks=kept),)),)
    plain = {"policy": "random", "rovers": (Rover(id="rover_1"),), "goals": goals}
    return replace(mission, **plain | changes)


class Ground:
    """A rover's true pose. Rocks stop its box dead."""

    def __init__(self, site):
        self.site = site
        self.x, self.y, self.yaw = site.start_poses(1)[0]
        self.drive = Drive()
        self.wedged, self.tilt_rad = False, 0.0

    def move(self, steady_s):
        speed, turn = (0, 0) if self.wedged else self.drive.wheels(steady_s)
        yaw = self.yaw + turn * STEP_S
        x, y = self.x + speed * STEP_S * math.cos(yaw), self.y + speed * STEP_S * math.sin(yaw)
        if (speed or turn) and not any(_touches(x, y, yaw, o) for o in self.site.obstacles):
            self.x, self.y, self.yaw = x, y, yaw
        self.drive.roll(self.site.softness_at(self.x, self.y), STEP_S)


def _touches(x, y, yaw, obstacle):
    if abs(obstacle.x - x) > obstacle.radius_m + 1:
        return False
    local = complex(obstacle.x - x, obstacle.y - y) * complex(math.cos(yaw), -math.sin(yaw))
    ahead = max(abs(local.real) - CHASSIS.length_m / 2, 0)
    aside = max(abs(local.imag) - CHASSIS.width_m / 2, 0)
    return math.hypot(ahead, aside) < obstacle.radius_m


class Client:
    """HelpClient without the node."""

    def __init__(self, send, now_s, *, judge, on_end):
        self.requester = Requester("rover_1", send=send, judge=judge, on_end=on_end)
        self._now_s = now_s

    request = property(lambda self: self.requester.request)
    ticket = property(lambda self: self.requester.ticket)

    def ask(self, task_type, reason, *, request_id, **fields):
        self.requester.ask(
            HelpRequest(
                id=request_id, rover="rover_1", task_type=task_type, reason=reason, **fields
            )
        )

    def finish(self):
        self.requester.finish(self._now_s())

    def withdraw(self):
        self.requester.withdraw(self._now_s())


class Rig:
    """Messages wait in `mail` for the next step, as they would on the wire.

    With `lag_s`, they wait up to so much longer, as on a busy machine.
    """

    def __init__(self, folder, mission, lag_s=0.0):
        self._lag_s, self._due_s, self._rng = lag_s, 0.0, generator(0, str(lag_s))
        self.mission, self.site = mission, site_for(mission)
        self.now_s, self.steady_s = 1.0, 100.0
        self.mail, self.heard = deque(), []
        self.ground, self.arm = Ground(self.site), Arm()
        self.error = PoseError(generator(mission.seed, "pose"))
        self.tool = None
        self.selector = open_selector(mission, folder, self.mail.append)
        self.link = SelectorLink(StopBook(), self.steady_s)
        self.router = router.Router(mission, "rover_1", self.link, self._actuate)
        self.executive = Executive(
            mission, self.site, mission.rovers[0], (self.ground.x, self.ground.y)
        )
        self.autonomy = Repeater(lambda command: self.mail.append(command))
        self.seats = [Seat(o.id, lambda: self.now_s, self._post) for o in mission.operators]
        self.people = [
            SimulatedOperator(seat, operator.simulated, mission, self.site, lambda _: None)
            for seat, operator in zip(self.seats, mission.operators, strict=True)
            if operator.simulated
        ]
        self.start_monitor()

    def start_monitor(self):
        self.client = None
        self.monitor = Monitor("rover_1", self._connect, self.mail.append)

    def of(self, kind):
        return [entry for entry in self.heard if isinstance(entry, kind)]

    @property
    def recoveries(self):
        """The selector repeats an outcome if it hears the score again."""
        return list({o.id: o for o in self.of(Outcome) if o.ending in SCORED_ENDINGS}.values())

    @property
    def ended(self):
        return self.plan.finished or bool(self.plan.fault)

    def run(self, until, limit_s=3000):
        for _ in range(round(limit_s / STEP_S)):
            if until():
                return
            self.step()
        raise AssertionError(f"still waiting after {limit_s} s: {self.plan}")

    @property
    def plan(self):
        return self.executive.plan

    def step(self):
        self.now_s += STEP_S
        self.steady_s += STEP_S
        self.ground.move(self.steady_s)
        self.selector.set_time(self.now_s, self.steady_s)
        if self.steady_s >= self._due_s:
            self._due_s = self.steady_s + self._rng.uniform(0, self._lag_s)
            for _ in range(len(self.mail)):
                self._deliver(self.mail.popleft())
        self.selector.expire()
        self.selector.dispatch()
        self.selector.stops.hear_safety(self.router.safety(self.steady_s))
        self.link.tick(self.steady_s)
        self.link.hear_stops(self.selector.stops.listing())
        self.link.hear_board(board := board_of(self.selector))
        self.router.tick(self.now_s, self.steady_s)
        if report := self.router.paths.report:
            self.selector.paths.hear_report(report)
        if self.client:
            self.client.requester.hear_board(board, self.now_s)
            self.client.requester.repeat()
        self._sense(board)

    def _sense(self, board):
        ground, control = self.ground, self.router.state()
        east, north, yaw = self.error.at(ground.x, ground.y, self.now_s)
        pose = Pose(
            stamp_s=self.now_s, x_m=ground.x + east, y_m=ground.y + north, yaw_rad=ground.yaw + yaw
        )
        if run := self.router.paths.run:
            run.hear_pose(pose, self.steady_s)
        self.arm.on_subtask(current_subtask(self.plan))
        self.arm.on_control(control)
        self.tool = self.arm.report(self.now_s) or self.tool
        self.monitor.on_plan(self.plan)
        for listener in (self.monitor, self.executive):
            listener.on_control(control)
            listener.on_tool(self.tool)
        self.monitor.senses.on_tilt(ground.tilt_rad)
        self.monitor.on_pose(pose, self.steady_s)
        self.executive.on_pose(pose, ground.tilt_rad)
        self.autonomy.hold(self.executive.command, self.steady_s)
        safety = self.router.safety(self.steady_s)
        for seat in self.seats:
            if seat.member is None:
                seat.hear(RosterView(self.selector).roster())
            for news in (board, safety, pose, self.tool, self.monitor.senses.mobility()):
                seat.hear(news, "rover_1")
            seat.tick(self.steady_s)
        for person in self.people:
            person.step(self.now_s, self.steady_s)

    def _connect(self, **callbacks):
        self.client = Client(self.mail.append, lambda: self.now_s, **callbacks)
        return self.client

    def _post(self, record, rover):
        self.mail.append(record)

    def _actuate(self, output):
        if isinstance(output, router.Drive):
            self.ground.drive.command(output.speed_mps, output.turn_rps, self.steady_s)
            if hasattr(self, "monitor"):
                self.monitor.senses.on_velocity(output.speed_mps, output.turn_rps, self.steady_s)
        else:
            self.arm.on_command(ToolCommand(**asdict(output)), self.now_s)

    def _deliver(self, record):
        if isinstance(record, Command):
            times = {"now_s": self.now_s, "steady_s": self.steady_s}
            self.router.hear_command(record, from_autonomy=not record.sender, **times)
            return
        if isinstance(record, Presence):
            self.selector.hear_presence(record)
            return
        self.heard.append(record)
        if isinstance(record, HelpRequest):
            self.selector.hear_request(record)
        elif isinstance(record, Score):
            self.selector.hear_score(record)
        elif isinstance(record, Reply):
            self.selector.hear_reply(record)
        elif isinstance(record, Outcome):
            if self.client:
                self.client.requester.hear_outcome(record)
        elif not isinstance(record, Decision):
            self.executive.on_verdict(record)
