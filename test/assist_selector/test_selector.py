import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import RefusedError
from assist_common.records import Indicator, Indicators, Instruction, Presence, Reply, Score
from assist_selector.dispatch import ASK_AGAIN_S, STARVING_S
from assist_selector.reward import charged_s
from assist_selector.views import RosterView
from support.selector_bench import Bench, release, stop


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_time_counts_from_the_offer_and_includes_the_interruption_cost(tmp_path):
    bench = Bench(tmp_path, operators=[{"id": "a", "interruption_cost_s": 5}])
    bench.ask()
    bench.wait(3)
    bench.reply("accept")
    assert [(t.state, t.operator) for t in bench.board.tickets] == [("leased", "a")]
    bench.wait(12)
    bench.score(0.8)
    (outcome,) = bench.outcomes
    assert (outcome.ending, outcome.final, outcome.lesson) == ("recovered", True, 1)
    assert (outcome.pickup_s, outcome.duration_s, outcome.reward) == (3, 15, 0.8 / 20)
    assert bench.board.tickets == ()


@given(st.floats(0, 20), st.floats(0, 150), st.floats(0, 150), st.floats(0, 0.699))
def test_giving_up_never_beats_finishing(pickup_s, quit_s, finish_s, partial_score):
    def reward(score, complete, working_s):
        return score / charged_s(
            complete=complete,
            duration_s=pickup_s + working_s,
            pickup_s=pickup_s,
            limit_s=150,
            interruption_s=0,
        )

    assert reward(partial_score, False, quit_s) < reward(0.7, True, finish_s)


def test_a_decline_and_then_silence_move_the_offer_on_and_round(bench):
    bench.ask()
    bench.reply("decline")
    bench.wait(bench.mission.help.offer_timeout_s)
    first, second, third = (decision.operator for decision in bench.decisions)
    assert first == third != second
    assert [(o.ending, o.reward, o.lesson) for o in bench.outcomes] == [
        ("declined", 0, 1),
        ("timeout", 0, 2),
    ]


def test_one_who_declined_is_not_pestered(tmp_path):
    bench = Bench(tmp_path, operators=["a"])
    bench.ask()
    bench.reply("decline")
    assert bench.board.tickets[0].note == "waiting to ask again"
    bench.wait(ASK_AGAIN_S)
    assert len(bench.decisions) == 2


def test_with_nobody_free_it_waits_visibly_and_then_expires(bench):
    bench.present = {"a": False}
    bench.wait(10)
    bench.ask()
    assert bench.board.tickets[0].note == "nobody qualified is free"
    bench.wait(bench.mission.help.request_timeout_s)
    assert [(o.ending, o.final, o.lesson) for o in bench.outcomes] == [("expired", True, 0)]


def test_a_silent_driver_loses_the_lease_and_the_shared_score_teaches_nothing(bench):
    bench.ask()
    bench.reply("accept")
    first = bench.decisions[0]
    del bench.present[first.operator]
    bench.wait(6)
    bench.score(offer=first)
    bench.reply("accept")
    bench.score()
    assert [(o.ending, o.lesson) for o in bench.outcomes] == [("lost", 0), ("recovered", 0)]


def test_the_limit_ends_a_lease_and_a_silent_robot_ends_the_request(bench):
    bench.ask()
    bench.reply("accept")
    bench.wait(bench.mission.help.recovery_limit_s)
    assert bench.board.tickets[0].state == "scoring"
    bench.wait(30)
    assert [(o.ending, o.final) for o in bench.outcomes] == [("unscored", True)]


def test_only_the_operator_who_was_asked_can_accept_and_only_a_lease_is_scored(bench):
    bench.ask()
    offer = bench.decisions[0]
    other = ({"a", "b"} - {offer.operator}).pop()
    bench.selector.hear_reply(Reply(operator=other, lease_id=offer.id, answer="accept"))
    bench.score()
    assert bench.board.tickets[0].state == "offered"
    assert not bench.outcomes


def test_a_closed_request_is_answered_with_its_outcome_and_not_learned_again(bench):
    outcome = bench.recover("q")
    bench.restart()
    bench.heard.clear()
    bench.ask("q")
    assert bench.heard == [outcome]
    assert bench.selector.state.lessons == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"rover": "stranger"},
        {"difficulty": math.nan},
        {"goal": (math.inf, 0.0)},
        {"goal": (0.0,) * 17},
        {"priority": -1.0},
        {"name": ""},
        {"task_type": "x" * 201},
    ],
)
def test_a_bad_request_is_refused(bench, fields):
    with pytest.raises(RefusedError):
        bench.ask(**fields)
    assert bench.board.tickets == ()


def test_a_flood_is_refused_and_a_rover_has_one_helper(bench):
    with pytest.raises(RefusedError, match="already has 4 open"):
        for number in range(5):
            bench.ask(f"q{number}")
    assert [t.state for t in bench.board.tickets] == ["offered", "queued", "queued", "queued"]


def test_wrong_scores_and_strangers_are_refused(bench):
    bench.ask()
    bench.reply("accept")
    for score in (math.nan, 1.1, -0.1):
        with pytest.raises(RefusedError):
            bench.score(score)
    with pytest.raises(RefusedError):
        bench.selector.hear_score(Score(request_id="q", rover="other", withdrawn=True))
    with pytest.raises(RefusedError):
        bench.selector.hear_presence(Presence(operator="stranger", available=True))
    assert not bench.outcomes


def test_stale_and_missing_indicators_never_reach_the_policy(bench):
    indicators = (
        Indicator(name="fresh", value=1.0, age_s=1.0),
        Indicator(name="aged", value=2.0, age_s=12.0),
        Indicator(name="missing", missing=True, value=3.0),
        Indicator(name="nan", value=math.nan),
        Indicator(name="ageless", value=4.0, age_s=math.nan),
    )
    bench.selector.hear_indicators("a", Indicators(stamp_s=bench.now_s, indicators=indicators))
    bench.selector.hear_indicators("b", Indicators(stamp_s=bench.now_s + 99, indicators=indicators))
    bench.wait(4)
    bench.ask()
    assert [c.indicator_names for c in bench.decisions[0].candidates] == [("fresh",), ()]


def test_qualifications_and_limits_on_interruptions(tmp_path):
    operators = [
        {"id": "a", "qualifications": ["grasping"]},
        {"id": "b", "min_gap_s": 60, "max_per_hour": 2},
    ]
    bench = Bench(tmp_path, operators=operators, help={"request_timeout_s": 9000})
    bench.recover("q1")
    bench.ask("q2")
    assert [m.state for m in RosterView(bench.selector).roster().operators] == ["free", "resting"]
    bench.wait(60)
    bench.reply("accept")
    bench.score()
    bench.ask("q3")
    bench.wait(3500)
    assert len(bench.decisions) == 2
    bench.wait(30)
    assert [d.operator for d in bench.decisions] == ["b"] * 3


def test_a_distant_operator_gets_the_round_trip_to_answer(tmp_path):
    bench = Bench(tmp_path, operators=[{"id": "a", "link_delay_s": 4}])
    bench.ask()
    assert bench.board.tickets[0].deadline_s == bench.now_s + 28


def test_a_real_operator_among_simulated_ones_is_asked_first(tmp_path):
    operators = [{"id": name, "simulated": {}} for name in "abc"] + ["you"]
    bench = Bench(tmp_path, operators=operators)
    bench.recover("q1")
    bench.recover("q2")
    assert (bench.decisions[0].operator, bench.decisions[0].simulated) == ("you", False)
    assert [d.method for d in bench.decisions] == ["welcome", "policy"]


def test_no_more_offers_than_the_recoveries_wanted(tmp_path):
    bench = Bench(tmp_path, rovers=["r1", "r2"], recoveries=1)
    bench.request("q1")
    bench.ask("q2", "r2")
    bench.reply("accept")
    bench.score()
    assert len(bench.decisions) == 1


def test_priority_wins_but_nobody_starves(tmp_path):
    urgent = [{"id": f"r{n}", "priority": 100} for n in (1, 2)]
    bench = Bench(tmp_path, operators=["a"], rovers=[*urgent, {"id": "low", "priority": 0.01}])
    bench.request("patient", "low")
    bench.request("u0", "r1")
    bench.ask("u1", "r2")
    start_s = bench.now_s
    while (offer := bench.decisions[-1]).rover != "low":
        assert bench.now_s - start_s < STARVING_S + 10
        bench.reply("accept")
        bench.wait(10)
        bench.request(f"after{offer.id}", offer.rover)
        bench.score()
    assert bench.now_s - start_s == STARVING_S


def test_pause_stop_and_resume_survive_a_restart(bench):
    bench.ask()
    bench.reply("accept")
    stop(bench.selector)
    bench.selector.hear_instruction(Instruction(action="pause"))
    bench.restart()
    assert (bench.board.paused, bench.board.halted) == (True, ("r1",))
    assert bench.outcomes[0].ending == "revoked"
    release(bench.selector, "")
    bench.wait(1)
    assert bench.board.tickets[0].note == "the mission is paused"
    bench.selector.hear_instruction(Instruction(action="unpause"))
    bench.wait(1)
    assert bench.board.tickets[0].state == "offered"


def test_reassigning_is_logged_as_an_override(bench):
    bench.ask()
    other = ({"a", "b"} - {bench.decisions[0].operator}).pop()
    with pytest.raises(RefusedError, match="not in the mission"):
        bench.selector.hear_instruction(
            Instruction(action="reassign", request_id="q", operator="stranger")
        )
    bench.selector.hear_instruction(Instruction(action="reassign", request_id="q", operator=other))
    override = bench.decisions[-1]
    assert (override.operator, override.method) == (other, "override")
    assert {c.operator: c.probability for c in override.candidates}[other] == 1
    assert [o.ending for o in bench.outcomes] == ["revoked"]


def test_a_clock_reset_drops_the_lease_and_makes_no_negative_duration(bench):
    bench.ask()
    bench.reply("accept")
    bench.wait(-99)
    (outcome,) = bench.outcomes
    assert (outcome.ending, outcome.lesson) == ("revoked", 0)
    assert outcome.duration_s > 0 <= outcome.pickup_s
    assert bench.board.tickets[0].deadline_s == 21


def test_nothing_times_out_before_the_first_clock_message(bench):
    bench.ask()
    bench.selector.set_time(0.0, bench.steady_s + 1000)
    bench.selector.expire()
    assert not bench.outcomes
