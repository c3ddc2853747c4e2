"""Questions, scores that come later, and what an operator can do instead of helping."""

import math

import pytest

from assist_common.errors import RefusedError
from assist_common.records import HelpRequest, Reply
from assist_common.request_key import RequestKey
from assist_selector.views import RosterView
from support.selector_bench import Bench, asking, make_mission, release

JPEG = b"\xff\xd8\xff\xe0 and so on"
PATH = {"kind": "choice", "choices": ("clear", "blocked"), "picture": JPEG, "score_within_s": 600}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def ask(bench, name="q", **fields):
    request = HelpRequest(id=name, rover="r1", task_type="path", reason="is this path clear?")
    bench.selector.hear_request(asking(request, **fields))
    bench.selector.dispatch()


def respond(bench, kind="answered", **fields):
    offer = bench.decisions[-1]
    response = Reply(operator=offer.operator, lease_id=offer.id, answer=kind, **fields)
    bench.selector.hear_reply(response)
    bench.wait(0)


def responses(bench):
    return [entry for entry in bench.heard if isinstance(entry, Reply)]


def test_an_answer_frees_both_at_once_and_is_learned_when_its_score_comes(bench):
    ask(bench, **PATH)
    bench.restart()
    assert bench.selector.journal.picture(RequestKey("r1", "q")) == JPEG
    for _ in range(8):
        bench.wait(0.5)
    bench.reply("decline")
    offer = bench.decisions[-1]
    bench.wait(5)
    respond(bench, choice="blocked", note="a pallet", point=(1.0, 2.0))
    (told,) = responses(bench)
    assert (told.request_id, told.rover, told.choice, told.point) == ("q", "r1", "blocked", ())
    assert bench.board.tickets == ()
    bench.recover("meanwhile", seconds=100)
    bench.restart(after_s=9000)
    bench.wait(0.5)
    bench.score(0.5, offer=offer)
    outcome = bench.outcomes[-1]
    assert (outcome.request_id, outcome.lesson, outcome.reward) == ("q", 2, 0.5 / 5)
    assert bench.selector.journal.picture(RequestKey("r1", "q")) == b""


@pytest.mark.parametrize("score_within_s", [0, 600])
def test_an_answer_is_told_again_and_not_learned_if_its_promised_score_never_comes(
    bench, score_within_s
):
    ask(bench, kind="point", score_within_s=score_within_s)
    respond(bench, point=(3.0, -4.0))
    assert bool(bench.outcomes) == (not score_within_s)
    for _ in range(2):
        bench.heard.clear()
        ask(bench, kind="point")
        assert [told.point for told in responses(bench)] == [(3.0, -4.0)]
        bench.wait(600)
    assert [(o.ending, o.final, o.lesson) for o in bench.outcomes] == [
        ("unscored", True, 0 if score_within_s else 1)
    ]


@pytest.mark.parametrize("kind", ["finished", "out_of_time"])
def test_a_drive_tells_the_robot_how_it_ended(bench, kind):
    ask(bench, kind="drive", score_within_s=60)
    bench.reply("accept")
    bench.reply("finish") if kind == "finished" else bench.wait(150)
    assert [told.answer for told in responses(bench)] == [kind]
    bench.score()
    assert bench.outcomes[-1].ending == "recovered"


@pytest.mark.parametrize("ending", ["passed", "timeout"])
def test_a_question_that_was_taken_and_not_answered_goes_to_another(bench, ending):
    ask(bench, **PATH)
    bench.reply("accept")
    bench.reply("finish") if ending == "passed" else bench.wait(150)
    respond(bench, choice="clear")
    bench.score()
    assert [(o.ending, o.lesson) for o in bench.outcomes] == [(ending, 1), ("recovered", 2)]


def test_a_request_is_passed_on_with_its_note(bench):
    bench.ask()
    first = bench.decisions[0].operator
    respond(bench, "passed", note="the left wheel slips")
    (ticket,) = bench.board.tickets
    assert ticket.operator not in ("", first)
    assert ticket.note == f"passed on by {first}: the left wheel slips"
    assert [(o.ending, o.final) for o in bench.outcomes] == [("passed", False)]


def test_a_robot_that_needs_someone_on_site_is_told_and_stays_stopped(bench):
    bench.ask()
    bench.reply("accept")
    respond(bench, "on_site", note="a strap is round the axle")
    assert [told.note for told in responses(bench)] == ["a strap is round the axle"]
    assert [(o.ending, o.final, o.lesson) for o in bench.outcomes] == [("on_site", True, 0)]
    bench.restart()
    assert (bench.board.tickets, bench.board.halted) == ((), ("r1",))


@pytest.mark.parametrize(("on_expiry", "halted"), [("resume", ()), ("hold", ("r1",))])
def test_a_robot_can_hold_when_its_request_expires(tmp_path, on_expiry, halted):
    bench = Bench(tmp_path, rovers=[{"id": "r1", "on_expiry": on_expiry}])
    bench.present = {"a": False, "b": False}
    bench.wait(1)
    bench.ask()
    bench.wait(900)
    assert (bench.outcomes[-1].ending, bench.board.halted) == ("expired", halted)
    release(bench.selector, "r1")
    assert bench.board.halted == ()


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "riddle"},
        {"kind": "point"},
        {"choices": ("only",)},
        {"choices": ("same", "same")},
        {"choices": ("", "a")},
        {"choices": tuple("0123456789")},
        {"picture": b"<svg>"},
        {"picture": JPEG + bytes(1_000_000)},
        {"score_within_s": math.nan},
    ],
)
def test_a_bad_question_is_refused(bench, fields):
    with pytest.raises(RefusedError):
        ask(bench, **PATH | fields)
    assert bench.board.tickets == ()


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        (PATH, {"choice": "maybe"}),
        (PATH, {"point": (1.0, 2.0)}),
        ({"kind": "point"}, {"point": (math.nan, 0.0)}),
        ({"kind": "drive"}, {"kind": "finished"}),
    ],
)
def test_a_response_that_does_not_fit_is_refused(bench, question, fields):
    ask(bench, **question)
    with pytest.raises(RefusedError):
        respond(bench, **fields)
    assert not responses(bench)


def test_consoles_learn_each_robots_topics_and_limits(tmp_path):
    cameras = [{"topic": "front/image/compressed", "name": "Front"}, {"topic": "/rear/image"}]
    cart = {"id": "cart", "cameras": cameras, "odom_topic": "/odom", "operator_speed_mps": 0.2}
    named, plain = RosterView(Bench(tmp_path, rovers=[cart, "r2"]).selector).roster().robots
    assert (named.odom_topic, named.speed_mps) == ("/odom", 0.2)
    assert named.camera_names == ("Front", "/rear/image")
    assert [kind.rpartition("/")[2] for kind in named.camera_types] == ["CompressedImage", "Image"]
    assert (plain.camera_topics, plain.odom_topic) == (("r2/camera/image_raw",), "r2/odom")


def test_a_response_counts_only_for_an_open_offer_or_lease(bench):
    bench.ask()
    bench.selector.hear_reply(Reply(operator="a", lease_id=99, answer="on_site"))
    bench.reply("accept")
    bench.reply("finish")
    respond(bench, "on_site")
    assert ([told.answer for told in responses(bench)], bench.outcomes) == (["finished"], [])


@pytest.mark.parametrize("kind", ["passed", "on_site"])
def test_not_helping_scores_nothing(bench, kind):
    bench.ask()
    respond(bench, kind)
    assert [(outcome.ending, outcome.score) for outcome in bench.outcomes] == [(kind, 0)]


@pytest.mark.parametrize("accept", [False, True])
def test_an_absence_after_some_work_is_a_new_one(tmp_path, accept):
    bench = Bench(tmp_path, operators=["a"])
    ask(bench, **PATH)
    bench.wait(21)
    bench.present = {"a": False}
    bench.wait(11)
    bench.present = {"a": True}
    bench.wait(1)
    if accept:
        bench.reply("accept")
        bench.score()
    else:
        respond(bench, choice="clear")
    bench.ask("next")
    bench.wait(21)
    assert [bool(o.lesson) for o in bench.outcomes if o.ending == "timeout"] == [True, True]


def test_what_a_reload_takes_away_is_ended(tmp_path):
    bench = Bench(tmp_path, operators=["a"], rovers=["r1", "r2"])
    bench.ask("stays", "r1")
    bench.ask("leaves", "r2")
    bench.present = {"b": True}
    bench.selector.reload(make_mission(operators=["b"]))
    bench.wait(0)
    endings = [(outcome.request_id, outcome.ending) for outcome in bench.outcomes]
    assert endings == [("stays", "revoked"), ("leaves", "withdrawn")]
    assert bench.decisions[-1].operator == "b"
