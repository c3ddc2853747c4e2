"""What the two links can carry, the timeouts that follow from them, and which mode is chosen."""

import math
from collections import Counter

import numpy as np
import pytest

from assist_common.errors import RefusedError, RefusedRequestError
from assist_common.records import Instruction, Link, Links, Presence, Safety
from assist_selector.journal import FILE_NAME, read_journal
from assist_selector.lessons import encode_lessons, lessons_of_run, prior_lessons
from assist_selector.policies.registry import policy_names
from support.arm_rig import ARM
from support.selector_bench import Bench

BOTH = ("drive", "path")
REMOTE = [{"id": "r1", "remote": True}]


def link(bench, connected=True, **fields):
    bench.selector.hear_links(Links(links=(Link(rover="r1", connected=connected, **fields),)))


def test_no_drive_is_offered_unless_the_two_links_together_carry_it(tmp_path):
    bench = Bench(tmp_path, operators=["a"], rovers=REMOTE)
    bench.presence["a"] = {"round_trip_s": 0.9}
    bench.ask(modes=("drive",))
    assert bench.board.tickets[0].note == "the robot's link is down"
    link(bench, round_trip_s=0.9)
    bench.wait(1)
    assert bench.board.tickets[0].note == "a round trip of 1.8 s is too long for driving"
    link(bench, round_trip_s=0.1, bits_per_s=64_000)
    bench.wait(1)
    assert bench.board.tickets[0].note == "a link of 64 kbit/s is too narrow for driving"
    link(bench, round_trip_s=0.1, bits_per_s=2e6)
    bench.wait(1)
    ((candidate,),) = (decision.candidates for decision in bench.decisions)
    assert (candidate.mode, candidate.round_trip_s, candidate.bits_per_s) == ("drive", 1.0, 2e6)


@pytest.mark.parametrize("silent_s", [0, 6])
def test_a_robot_whose_link_has_closed_or_gone_silent_is_not_offered(tmp_path, silent_s):
    bench = Bench(tmp_path, rovers=REMOTE)
    link(bench)
    link(bench, connected=bool(silent_s))
    bench.wait(silent_s)
    bench.ask(choices=("yes", "no"))
    assert not bench.decisions


def test_a_request_without_modes_is_a_drive_and_a_path_only_where_it_must_be(tmp_path):
    bench = Bench(tmp_path, operators=["near", {"id": "far", "link_delay_s": 1.3}], policy="random")
    for number in range(12):
        bench.recover(f"q{number}")
    assert {(d.operator, d.mode) for d in bench.decisions} == {("near", "drive"), ("far", "path")}
    why = next(d.why for d in bench.decisions if d.operator == "far")
    assert why.endswith("by drawing a path, as a round trip of 2.6 s is too long for driving")


def test_no_path_is_offered_to_a_robot_without_odometry(tmp_path):
    bench = Bench(tmp_path)
    bench.selector.hear_safety(Safety(rover="r1", has_odometry=False))
    bench.ask(modes=("path",))
    assert "no odometry" in bench.board.tickets[0].note


def test_the_operator_may_switch_to_a_mode_that_is_allowed_and_it_is_recorded(tmp_path):
    bench = Bench(tmp_path)
    bench.ask(modes=BOTH)
    with pytest.raises(RefusedError, match="does not allow"):
        bench.reply("switch", mode="arm")
    bench.reply("switch", mode="path")
    bench.reply("accept")
    assert (bench.board.tickets[0].mode, bench.board.tickets[0].modes) == ("path", BOTH)
    bench.score()
    assert (bench.decisions[0].mode, bench.outcomes[0].mode) == ("drive", "path")
    lessons = list(lessons_of_run(read_journal(tmp_path / FILE_NAME)))
    assert lessons[0].switched_to == "path"
    info = bench.selector.state.info
    assert prior_lessons(type(info)(prior_lessons=encode_lessons(lessons))) == lessons


def test_a_mission_can_allow_one_mode_only(tmp_path):
    bench = Bench(tmp_path, help={"modes": ["drive"]})
    bench.ask(modes=("path", "drive"))
    assert bench.board.tickets[0].modes == ("drive",)
    with pytest.raises(RefusedError, match="the mission does not allow the mode path"):
        bench.send_path()


@pytest.mark.parametrize(
    "fields",
    [
        {"modes": ("fly",)},
        {"modes": ("path", "path")},
        {"modes": BOTH, "choices": ("yes", "no")},
        {"opened_by": "Ada"},
    ],
)
def test_a_request_with_senseless_modes_or_a_false_author_is_refused(tmp_path, fields):
    with pytest.raises(RefusedRequestError):
        Bench(tmp_path).ask(**fields)


@pytest.mark.parametrize("round_trip_s", [0.5, 2.6, 10.0])
def test_timeouts_follow_a_measured_link_that_jitters(tmp_path, round_trip_s):
    """Heartbeats come in bursts, as they do when TCP has stalled for up to half a round trip."""
    bench, rng = Bench(tmp_path, operators=["a"]), np.random.default_rng(1)
    bench.present.clear()

    def beat(late_s):
        bench.wait(0.5 + late_s)
        for waited_s in np.arange(late_s, -0.01, -0.5):
            echo_s = bench.steady_s - round_trip_s - waited_s
            bench.selector.hear_presence(Presence(operator="a", available=True, echo_s=echo_s))

    for _ in range(9):
        beat(0)
    bench.ask(modes=("path",))
    (ticket,) = bench.board.tickets
    assert ticket.round_trip_s == round_trip_s
    assert ticket.deadline_s == pytest.approx(bench.now_s + 20 + round_trip_s)
    bench.reply("accept")
    assert bench.board.tickets[0].deadline_s == pytest.approx(bench.now_s + 150 + round_trip_s)
    for _ in range(20):
        beat(rng.uniform(0, round_trip_s / 2))
    assert not bench.outcomes
    bench.wait(5.1 + 2 * round_trip_s)
    assert bench.outcomes[-1].ending == "lost"


@pytest.mark.parametrize("value", [math.nan, math.inf, -1.0])
def test_a_senseless_measurement_breaks_nothing(tmp_path, value):
    bench = Bench(tmp_path, operators=["a"], rovers=REMOTE, policy="adaptive")
    bench.presence["a"] = {"round_trip_s": value, "bits_per_s": value, "echo_s": value}
    bench.wait(0)
    link(bench, round_trip_s=value, jitter_s=value, bits_per_s=value)
    bench.ask(modes=BOTH)
    assert math.isfinite(bench.board.tickets[0].deadline_s)
    assert not bench.selector.state.policy.fault


def serve(bench, count, own_s):
    """`own_s(operator, mode)` is the usual time. Returns the last half's pairs, counted."""
    rng = np.random.default_rng(0)
    for number in range(count):
        bench.ask(f"q{number}", modes=BOTH)
        offer = bench.decisions[-1]
        bench.reply("accept")
        bench.wait(own_s(offer.operator, offer.mode) * rng.lognormal(0, 0.3))
        bench.score()
    return Counter((d.operator, d.mode) for d in bench.decisions[count // 2 :])


@pytest.mark.parametrize("policy", [name for name in policy_names() if name != "static"])
@pytest.mark.parametrize("better", BOTH)
def test_the_better_mode_is_learned_under_every_policy(tmp_path, policy, better):
    pairs = serve(Bench(tmp_path, policy=policy), 40, lambda _, mode: 10 if mode == better else 30)
    assert pairs["a", better] + pairs["b", better] >= 19


def test_the_best_pair_is_found_where_each_person_has_their_own_mode(tmp_path):
    times_s = {("a", "drive"): 20, ("a", "path"): 40, ("b", "drive"): 40, ("b", "path"): 10}
    pairs = serve(Bench(tmp_path, policy="adaptive"), 80, lambda *pair: times_s[pair])
    assert pairs["b", "path"] >= 36


def test_a_person_is_not_blamed_for_a_link_that_was_bad(tmp_path):
    bench, rng = Bench(tmp_path, policy="adaptive"), np.random.default_rng(0)
    chosen_far = []
    for number in range(80):
        far = "ab"[rng.integers(2)]
        bench.presence = {far: {"round_trip_s": 1.2}}
        bench.wait(1)
        bench.ask(f"q{number}", modes=("drive",))
        chosen_far.append(bench.decisions[-1].operator == far)
        bench.reply("accept")
        bench.wait((50 if chosen_far[-1] else 20) * rng.lognormal(0, 0.3))
        bench.score()
    assert sum(chosen_far[20:]) <= 3


def test_a_mode_that_people_always_leave_is_no_longer_offered(tmp_path):
    bench = Bench(tmp_path, operators=["a"])
    for number in range(30):
        bench.ask(f"q{number}", modes=("path", "drive"))
        bench.reply("switch", mode="drive")
        bench.reply("accept")
        bench.wait(20)
        bench.score()
    assert sum(decision.mode == "path" for decision in bench.decisions[10:]) <= 2


def test_a_person_is_not_passed_over_while_their_worse_mode_is_due_for_a_try(tmp_path):
    operators = ["near", {"id": "far", "link_delay_s": 1.3}]
    times_s = {("near", "drive"): 30, ("near", "path"): 8, ("far", "path"): 13}
    bench = Bench(tmp_path, policy="adaptive", operators=operators)
    assert serve(bench, 80, lambda *pair: times_s[pair])["near", "path"] >= 34


def test_a_robot_with_no_arm_is_refused_that_mode(tmp_path):
    bench = Bench(tmp_path, rovers=[{"id": "r1", "external": True}])
    with pytest.raises(RefusedRequestError, match="has no `arm`"):
        bench.ask(modes=("drive", "arm"))


@pytest.mark.parametrize(("step_max_m", "offered"), [(0.3, ["arm"]), (0, [])])
def test_an_arm_is_offered_over_a_long_link_if_it_takes_steps(tmp_path, step_max_m, offered):
    robot = {"id": "r1", "external": True, "arm": {**ARM, "step_max_m": step_max_m}}
    bench = Bench(tmp_path, operators=[{"id": "far", "link_delay_s": 1.3}], rovers=[robot])
    bench.ask(modes=("arm",))
    assert [decision.mode for decision in bench.decisions] == offered


def test_whoever_takes_control_of_a_robot_may_switch_to_its_arm(tmp_path):
    bench = Bench(tmp_path, operators=["a"], rovers=[{"id": "r1", "external": True, "arm": ARM}])
    order = Instruction(action="take_control", rover="r1", operator="a", reason="it holds a door")
    bench.selector.hear_instruction(order)
    assert (bench.board.tickets[0].mode, bench.board.tickets[0].modes) == ("drive", (*BOTH, "arm"))
    bench.reply("switch", mode="arm")
    assert bench.board.tickets[0].mode == "arm"
