"""The site memory, on the memory bus with a scripted selector."""

import json
import math
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from assist_common import records as r
from assist_common import topics
from assist_common.link.readings import POSE
from assist_common.mission.team import Rover
from assist_common.paths import Patch
from assist_common.pose import Pose
from assist_common.sensors import Fix
from assist_learning.memory.entries import DAY_S, read_memory
from assist_learning.memory.memory import SiteMemory
from assist_robot.nav2.keep_out import DEAR, FORBIDDEN, mask_fields
from assist_selector.views import _info
from assist_sim.rover.scanner import Scanner
from assist_sim.site.generate import generate
from assist_tasks.ground import Obstacle
from assist_tasks.navigation.autonomy import Autopilot
from assist_tasks.navigation.route import distance_to_leg
from support.memory_rig import MemoryRig
from support.selector_bench import make_mission

ROBOTS = [
    {"id": name, "site": site, "pose_topic": f"{name}/pose"}
    for name, site in zip("abc", "nns", strict=True)
]
MISSION = make_mission(rovers=ROBOTS, sites=[{"id": "n"}, {"id": "s"}])
PATH = r.DrawnPath(points=(4, 5, 9, 8), backwards=(True, False), origin=(5, 5, 0))


class Fleet:
    def __init__(self, folder):
        self.rig, self.ids = MemoryRig(folder), count(1)
        self.suggestions, self.receipts = map(
            self.rig.listen, (topics.SUGGESTIONS, topics.RECEIPTS)
        )
        self.shown = self.rig.listen(topics.MEMORY)
        self.avoid = {name: self.rig.listen(topics.TO_AVOID.of(name)) for name in "abc"}
        self._poses = {name: self.rig.publisher(POSE.of(name)) for name in "abc"}
        self.send(topics.ROSTER, r.Roster(robots=tuple(map(_info, MISSION.rovers))))
        self.start()

    def start(self):
        self.node = self.rig.start_node("site_memory", MISSION)
        self.rig.wait(2)

    def send(self, topic, record):
        self.rig.publisher(topic)(record)
        self.rig.wait(0.5)

    def stand(self, robot, x_m, y_m, yaw_rad=0.0):
        self._poses[robot](Fix(Pose(x_m=x_m, y_m=y_m, yaw_rad=yaw_rad)))
        self.rig.wait(0.5)

    def ask(self, robot="a", at=(5, 5, 0), path=None, ending=(), reporter="", **asked):
        """Returns what was suggested."""
        number, self.suggestions[:] = next(self.ids), []
        self.stand(robot, *at)
        request = r.HelpRequest(
            id=f"q{number}", rover=robot, position=at[:2], reason="why", **asked
        )
        self.send(topics.BOARD, r.Board(tickets=(r.Ticket(request=request, state="queued"),)))
        if path:
            report = r.PathReport(
                request_id=request.id, lease_id=number, state="arrived", path=path
            )
            self.send(topics.PATHS, replace(report, rover=reporter or robot))
        outcome = r.Outcome(
            id=number, request_id=request.id, rover=robot, decision_id=number, final=True
        )
        outcome = replace(outcome, mode="path" if path else "")
        self.last = replace(outcome, **{"ending": "recovered", "score": 1.0, **dict(ending)})
        self.send(topics.OUTCOMES, self.last)
        self.stand(robot, -50, -50)
        self.send(topics.BOARD, r.Board())
        return next(iter(self.suggestions), None)

    def order(self, action, **fields):
        self.send(topics.INSTRUCTIONS, r.Instruction(action=action, rover="a", id="i", **fields))
        return self.receipts[-1].refusal

    @property
    def kinds(self):
        return sorted(spot.kind for spot in self.shown[-1].spots)


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


def test_a_failure_is_avoided_by_its_site_alone_and_outlives_a_restart(fleet):
    fleet.ask(at=(5, 5, math.pi / 2))
    (spot,) = fleet.avoid["b"][-1].spots
    assert spot.centre == pytest.approx((5, 5.975)) and not fleet.avoid["c"]
    fleet.node.bus.close()
    fleet.start()
    fleet.send(topics.OUTCOMES, fleet.last)
    assert fleet.avoid["b"][-1].spots == (spot,)
    fleet.ask("b", at=(5.5, 5, math.pi / 2))
    (grown,) = fleet.avoid["a"][-1].spots
    assert (grown.id, grown.strength, grown.radius_m) == (spot.id, 2, pytest.approx(0.85))


@pytest.mark.parametrize(
    "asked", [{"ending": {"ending": "withdrawn"}}, {"modes": ("arm",)}, {"opened_by": "sam"}]
)
def test_what_is_no_failure_of_the_place_is_not_remembered(fleet, asked):
    fleet.ask(**asked)
    assert fleet.kinds == []


def test_a_spot_fades_as_robots_cross_it_and_with_time(fleet):
    fleet.ask()
    memory = SiteMemory(read_memory(fleet.rig.out))
    for days, left in ((27, 1), (29, 0)):
        memory.fade(1000 + days * DAY_S)
        assert len(memory.spots(0)) == left
    for _ in range(2):
        assert fleet.kinds == ["stuck"]
        fleet.stand("b", 6, 5)
        fleet.stand("b", 9, 5)
    fleet.rig.wait(60)
    assert fleet.avoid["a"][-1].spots == ()


def test_a_path_that_worked_is_filled_in_until_it_stops_working(fleet):
    assert fleet.ask(path=PATH, goal=(9, 8)) is None
    assert fleet.ask("c", goal=(9, 8)) is None
    assert fleet.ask(goal=(0, 0)) is None
    assert fleet.ask(at=(5, 5, 2), goal=(9, 8)) is None
    for _ in range(2):
        failing = {"ending": "incomplete", "score": 0.1, "source": "memory"}
        suggested = fleet.ask("b", (5.2, 5, 0.1), PATH, failing, goal=(9, 8))
        assert suggested.path == replace(PATH, origin=(5.2, 5, 0.1), odometry=(5.2, 5, 0.1))
    assert fleet.ask(goal=(9, 8)) is None


@pytest.mark.parametrize(
    "ending",
    [
        {"mode": "drive"},
        {"ending": "unscored", "score": 0.0, "reply": r.Reply(answer="out_of_time")},
        {"ending": "unscored", "score": 0.5},  # The robot asked again from the same place.
    ],
)
def test_a_path_that_did_not_free_the_robot_is_not_remembered(fleet, ending):
    fleet.ask(path=PATH, ending=ending)
    assert fleet.kinds == ["stuck"]


def test_no_robot_can_report_a_path_for_another(fleet):
    fleet.ask(path=PATH, reporter="c")
    assert fleet.kinds == ["stuck"]


def test_the_latest_answer_to_the_same_question_is_filled_in(fleet):
    def answer(choice, **changes):
        asked = {"kind": "choice", "choices": ("go", "wait"), **changes}
        found = fleet.ask(ending={"ending": "unscored", "reply": r.Reply(choice=choice)}, **asked)
        return found and found.choice

    assert [answer("go"), answer("wait"), answer("wait")] == [None, "go", "wait"]
    assert fleet.kinds == ["answer"]
    assert answer("go", choices=("go", "stay")) is None
    assert answer("go", at=(9, 5, 0)) is None


def test_a_supervisor_adds_forgets_and_clears_one_map(fleet):
    fleet.ask("c")
    fleet.ask(ending={"reply": r.Reply(keep_out=(1, 1, 0.5))})
    assert not fleet.order("keep_out", point=(3, 3, 1))
    assert fleet.kinds == ["keep_out", "keep_out", "stuck", "stuck"]
    assert "a radius above 0" in fleet.order("keep_out", point=(3, math.nan, 1))
    assert "no longer" in fleet.order("forget", request_id="1")  # Another site's.
    assert not fleet.order("forget", request_id="2")
    memory = SiteMemory(read_memory(fleet.rig.out))
    memory.fade(1000 * DAY_S)
    assert [spot.centre for spot in memory.spots(0)] == [(3, 3)]
    assert not fleet.order("forget_all")
    assert [spot.site for spot in fleet.shown[-1].spots] == ["s"]


def test_a_damaged_file_is_left_alone_and_the_stored_format_opens(fleet):
    (path := fleet.rig.out / "memory.json").write_text(json.dumps({"version": 9}))
    fleet.node.bus.close()
    fleet.start()
    assert "could not be stored" in fleet.order("keep_out", point=(3, 3, 1))
    assert json.loads(path.read_text()) == {"version": 9}
    stored = read_memory(Path(__file__).parents[1] / "formats/memory_v1")
    assert [entry.kind for entry in stored.entries] == ["path", "stuck"]


def test_a_rover_plans_round_a_spot_and_is_never_walled_off():
    site, subtask = replace(generate(0), rocks=(), sand=()), r.Subtask(goal=(20, 20), attempt=1)
    ring = [Patch(20 + 20j + 3 * np.exp(1j * n), 2) for n in range(7)]
    for avoided in ([Patch(20 + 12j, 1)], ring):
        pilot = Autopilot(subtask, replace(site, avoided=avoided), Rover(id="r"))
        pilot.step(Pose(x_m=20, y_m=5), None, 0)
        assert pilot.route[-1] == (20, 20)
        if avoided != ring:
            legs = zip(pilot.route, pilot.route[1:], strict=False)
            assert min(distance_to_leg((20, 12), *leg) for leg in legs) > 1.5


def test_nav2_may_cross_a_spot_but_not_a_patch():
    cells = mask_fields({Patch(0j, 0.2): FORBIDDEN, Patch(0j, 1): DEAR})["data"]
    assert set(cells) == {0, DEAR, FORBIDDEN}


def test_the_scanner_measures_to_a_rocks_face():
    scanner = Scanner([Obstacle(1, 5, 0.5, 1, False)], "", np.random.default_rng(0))
    ranges = scanner.scan(Pose(x_m=1, y_m=1, yaw_rad=math.pi)).ranges_m
    assert ranges[270] == pytest.approx(3.5, abs=0.08)
    assert np.isfinite(ranges).sum() == 15  # Within asin(0.5 / 4) of that beam.


@pytest.mark.parametrize("modes", [("arm",), ("arm", "drive", "path")])
def test_a_failure_of_the_arm_neither_teaches_nor_recalls(tmp_path, modes):
    fleet = Fleet(tmp_path)
    fleet.ask(path=PATH, modes=modes)
    assert not fleet.shown[-1].spots
    fleet.ask(path=PATH)
    assert fleet.ask() and not fleet.ask(modes=modes)
