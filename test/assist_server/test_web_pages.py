"""What a page can make a robot do, and when it no longer can."""

import json
from random import Random

import pytest

from assist_common.frame import Frame
from assist_common.records import Indicator, Indicators, Suggestion
from assist_server.accounts.logins import LIFE_S
from assist_server.accounts.users import editing_users
from assist_server.pages.open_pages import MAX_PAGES_OF_USER
from assist_server.pages.page import MAX_BURST, REFUSED, SIGNED_OUT, TOO_LATE
from assist_server.pages.remote_console import GRACE_S
from support.video_rig import encode_at_once
from support.web_rig import Tab, WebRig


@pytest.fixture
def rig(tmp_path, monkeypatch):
    encode_at_once(monkeypatch)
    return WebRig(tmp_path)


def drive(rig, tab):
    tab.press("up")
    rig.wait(0.3)
    assert rig.moving


def noisy_frame():
    """About 60 kB as a JPEG."""
    return Frame(0.0, 320, 240, 960, "rgb8", Random(1).randbytes(320 * 240 * 3))


WAYS = {
    "release": lambda tab: tab.say("release", number=1),
    "blur": lambda tab: tab.say("focus", number=0),
    "hidden": lambda tab: tab.say("look", action=""),
    "closed": Tab.leave,
    "stalled": lambda tab: setattr(tab, "stalled", True),
    "stop": lambda tab: tab.say("stop", action="seat", text="r1"),
    "nonsense": lambda tab: tab.say("press", action="up", topic="cmd_vel"),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("one_way_s", [0.0, 0.1])
def test_each_way_of_stopping_sends_a_zero_within_half_a_second(rig, way, one_way_s):
    tab = rig.driver(one_way_s=one_way_s)
    drive(rig, tab)
    WAYS[way](tab)
    since_s = rig.steady_s()
    rig.wait(0.45)
    assert not rig.moving
    rig.wait(0.5)
    assert rig.moved_s() - since_s < 0.45


def test_what_a_stall_held_up_is_never_played_and_a_held_key_does_not_resume(rig):
    tab = rig.driver()
    drive(rig, tab)
    tab.stalled = True
    rig.wait(0.3)
    tab.press("down", 2)
    tab.say("drag", values=[0, 1])
    tab.say("pad", values=[0, 0])
    tab.say("pad", values=[0, 1])
    tab.press("finish", 3)
    rig.wait(2.0)
    stopped_s, tab.stalled = rig.moved_s(), False
    rig.wait(1.0)
    assert rig.moved_s() == stopped_s
    assert (tab.title, tab.notices) == ("YOU have control of r1", [TOO_LATE])
    assert "Press again" in tab.view["seat"]["banner"]["detail"]
    drive(rig, tab)
    assert tab.view["seat"]["banner"]["tone"] == "good"


def test_an_old_or_invented_tick_moves_nothing_even_on_a_live_link(rig):
    tab = rig.driver()
    old = tab.tick
    rig.wait(0.6)
    for tick in (old, tab.tick + 1000, 0, -1):
        tab.say("press", action="up", tick=tick)
        tab.say("drag", values=[0, 1], tick=tick)
    rig.wait(0.3)
    assert rig.moved_s() < 0


def test_no_motion_outlasts_fresh_word_on_a_link_that_comes_and_goes(rig):
    tab, random, stalled_s = rig.driver(one_way_s=0.03), Random(4), None
    for _ in range(150):
        if random.random() < 0.3:
            tab.stalled = not tab.stalled
            stalled_s = rig.steady_s() if tab.stalled else None
        tab.press("up")
        rig.wait(random.uniform(0.01, 0.2))
        assert stalled_s is None or rig.moved_s() - stalled_s < 0.45
    assert sum(bool(command.drive) for _, command in rig.commands) > 50


def test_a_late_stop_holds_and_is_confirmed_and_a_late_release_is_not_done(rig):
    tab = rig.driver()
    for late in (
        lambda: tab.say("stop", action="seat", text="r1", number=5),
        lambda: tab.press("release"),
    ):
        tab.stalled = True
        late()
        rig.wait(2.0)
        tab.stalled = False
        rig.wait(0.3)
        assert ([stop.owner for stop in rig.stops], tab.stopped) == (["pat"], [5])
    tab.press("release")
    rig.wait(0.3)
    assert not rig.stops
    events = ["seat", "lease", "stop", "release"]
    assert rig.audited() == [("pat", event) for event in events]


def test_a_stop_outlives_its_page_until_the_selector_is_back(rig):
    tab = rig.driver()
    rig.selector_up = False
    tab.say("stop", action="seat", text="r1")
    rig.wait(0.1)
    tab.leave()
    rig.wait(GRACE_S + 1)
    rig.selector_up = True
    rig.wait(1.0)
    assert ([stop.owner for stop in rig.stops], rig.consoles) == (["pat"], [])


def test_a_key_for_one_offer_does_not_accept_the_next(rig):
    tab = Tab(rig, "pat")
    rig.wait(2.5)
    before = tab.tick
    rig.bench.ask()
    rig.wait(0.3)
    assert tab.view["call"]["kind"] == "offer"
    tab.say("press", action="confirm", tick=before)
    rig.wait(0.3)
    assert rig.bench.board.tickets[0].state == "offered"


def test_a_reload_keeps_the_lease_and_a_page_that_stays_away_loses_it(rig):
    rig.driver().leave()
    rig.wait(GRACE_S - 1)
    tab = Tab(rig, "pat")
    rig.wait(0.3)
    drive(rig, tab)
    assert len(rig.bench.decisions) == 1
    tab.leave()
    rig.wait(GRACE_S + 6)
    assert ([outcome.ending for outcome in rig.bench.outcomes], rig.consoles) == (["lost"], [])


def test_an_empty_chair_gets_no_offer(rig):
    tab = Tab(rig, "pat")
    rig.wait(2.5)
    tab.leave()
    rig.wait(0.7)
    rig.bench.ask()
    rig.wait(1.0)
    assert not rig.bench.decisions
    Tab(rig, "pat")
    rig.wait(0.7)
    assert rig.bench.decisions


def test_a_second_tab_takes_the_seat_only_when_asked(rig):
    first, second = rig.driver(tab="one"), Tab(rig, "pat", tab="two")
    rig.wait(0.3)
    second.press("up")
    second.press("finish")
    rig.wait(0.3)
    assert (second.title, rig.moving) == ("Another tab has your seat", False)
    drive(rig, first)
    second.press("take_over")
    rig.wait(0.3)
    assert (first.title, rig.moving) == ("Another tab has your seat", False)
    drive(rig, second)
    second.leave()
    rig.wait(0.3)
    assert first.title == "Your seat is empty"


def test_a_tab_on_a_new_socket_replaces_its_stalled_one(rig):
    old = rig.driver(tab="one")
    old.stalled = True
    new = Tab(rig, "pat", tab="one")
    rig.wait(0.3)
    drive(rig, new)
    assert old.closed


def test_removing_a_user_ends_their_connection_and_their_lease(rig):
    tab = rig.driver()
    drive(rig, tab)
    with editing_users(rig.folder) as users:
        del users["pat"]
    rig.wait(0.3)
    assert (tab.closed, rig.moving) == (SIGNED_OUT, False)
    rig.wait(5.5)
    assert [outcome.ending for outcome in rig.bench.outcomes] == ["lost"]
    assert rig.audited()[-2:] == [("pat", "signed_out"), ("pat", "lease_end")]


def test_a_login_that_expires_closes_its_socket(rig):
    tab = Tab(rig, "vic")
    rig.bench.now_s += LIFE_S
    rig.wait(0.3)
    assert tab.closed == SIGNED_OUT


@pytest.mark.parametrize("name", ["vic", "lee"])
def test_only_a_supervisor_gives_orders_and_only_the_holder_drives(rig, name):
    rig.driver()
    tab = Tab(rig, name)
    rig.wait(0.3)
    tab.say("stop", action="fleet")
    tab.say("stop", action="seat", text="r1")
    tab.say("order", action="pause")
    tab.say("order", action="reassign", texts=["r1 q", "pat"])
    tab.press("up")
    tab.press("take_over")
    rig.wait(0.5)
    assert not (rig.stops or rig.bench.board.paused or rig.bench.outcomes or tab.stopped)
    assert rig.moved_s() < 0
    assert rig.audited().count((name, "refused")) == 3


def test_a_supervisors_stop_has_their_name_and_resume_lifts_only_what_was_shown(rig):
    driver, tab = rig.driver(), Tab(rig, "sam")
    tab.say("stop", action="fleet")
    rig.wait(0.5)
    assert tab.view["headline"]["detail"].startswith("sam stopped all robots")
    driver.press("release")
    before = tab.tick
    driver.say("stop", action="seat", text="r1")
    rig.wait(0.5)
    assert [stop.owner for stop in rig.stops] == ["sam", "pat"]
    tab.say("order", action="resume", tick=before)
    rig.wait(0.5)
    assert [stop.owner for stop in rig.stops] == ["pat"]
    assert ("sam", "release") in rig.audited()


def test_a_supervisor_pauses_and_reassigns_but_not_by_an_order_that_came_late(rig):
    rig.driver()
    tab = Tab(rig, "sam")
    rig.wait(0.3)
    old = tab.tick
    rig.wait(2.0)
    tab.say("order", action="reassign", texts=["r1 q", "pat"], tick=old)
    tab.say("order", action="pause")
    rig.wait(0.5)
    assert (tab.notices, rig.bench.board.paused, rig.bench.outcomes) == ([TOO_LATE], True, [])
    tab.say("order", action="unpause")
    tab.say("order", action="reassign", texts=["r1 q", "pat"])
    rig.wait(0.5)
    assert [event for name, event in rig.audited() if name == "sam"] == [
        "refused",
        "pause",
        "unpause",
        "reassign",
    ]


def test_only_a_supervisor_is_sent_physiology_or_reasons(rig):
    tabs = {"pat": rig.driver(), "sam": Tab(rig, "sam"), "vic": Tab(rig, "vic")}
    tabs["pat"].say("look", action="fleet")
    beat = Indicator(name="heart_rate_bpm", value=187.0)
    rig.overview.hear(Indicators(stamp_s=rig.mission_s(), indicators=(beat,)), "pat")
    rig.wait(0.6)
    for secret in ('"187"', "Heart rate", json.dumps(rig.bench.decisions[0].why)[2:]):
        assert [name for name, tab in tabs.items() if secret in "".join(tab.texts)] == ["sam"]


def test_a_slow_viewer_gets_fewer_pictures_never_old_ones_and_slows_nobody(rig):
    rig.camera = noisy_frame()
    driver, viewer = rig.driver(), Tab(rig, "vic", one_way_s=0.05, bits_per_s=3e5)
    rig.wait(5.0)
    driver.pictures, viewer.pictures = [], []
    rig.wait(4.0)
    assert len(driver.pictures) > 0.9 * 4.0 / 0.07
    assert 4 < len(viewer.pictures) < len(driver.pictures) / 3
    assert max(late_s for late_s, _ in viewer.pictures) < 0.6


def test_driving_is_unbroken_at_two_megabits_and_a_round_trip_of_200_ms(rig):
    rig.camera = noisy_frame()
    tab = rig.driver(one_way_s=0.1, bits_per_s=2e6)
    drive(rig, tab)
    rig.commands, tab.pictures = [], []
    rig.wait(8.0)
    assert {command.drive for _, command in rig.commands} == {1.0}
    assert len(tab.pictures) > 5 * 8.0


def test_pictures_that_the_page_does_not_draw_hold_the_robot_still(rig):
    rig.camera = noisy_frame()
    tab = rig.driver()
    drive(rig, tab)
    say = tab.say
    tab.say = lambda do, **fields: do == "drawn" or say(do, **fields)
    rig.wait(2.3)
    assert not rig.moving
    assert "HELD STILL" in tab.view["seat"]["banner"]["detail"]


def test_a_page_that_does_not_answer_is_sent_little_and_then_closed(rig):
    tab = Tab(rig, "sam")
    tab.stalled = True
    rig.wait(20.5)  # Its first answer may take the longest round trip.
    tab.stalled = False
    rig.wait(0.1)
    assert tab.closed and len(tab.texts) < 15


def test_limits_of_rate_and_tabs(rig):
    tabs = [Tab(rig, "vic") for _ in range(MAX_PAGES_OF_USER + 1)]
    for _ in range(MAX_BURST + 10):
        tabs[0].say("echo")
    rig.wait(0.05)
    assert [tab.closed for tab in tabs] == [REFUSED, *[None] * (MAX_PAGES_OF_USER - 1), REFUSED]


@pytest.mark.parametrize(
    "message",
    [
        "",
        "[]",
        "[" * 5000,
        '{"do": "press", "operator": "sam"}',
        '{"do": "drag", "values": [NaN, 1]}',
        '{"do": "echo", "tick": 1e999}',
        '{"do": "publish"}',
    ],
)
def test_a_message_that_is_no_intent_closes_the_socket(rig, message):
    tab = Tab(rig, "pat")
    rig.pages.hear(tab.page, message)
    assert tab.closed == REFUSED


def test_any_sequence_of_intents_leaves_the_server_running(rig):
    random, tabs = Random(2), [rig.driver(), Tab(rig, "sam"), Tab(rig, "lee")]
    kinds = ["drawn", "press", "press", "release", "drag", "pad", "pick", "write", "order", "study"]
    actions = [*sorted(rig.consoles[0].actions), "reassign", "resume", "pause", "", "\ud800"]
    for _ in range(600):
        values = [random.choice([0, 1, -1e300]) for _ in range(random.randrange(4))]
        fields = {"number": random.randrange(-3, 300), "text": "\ud800\0<i>", "values": values}
        fields["texts"] = ["\ud800\0<i>"] * random.randrange(3)
        random.choice(tabs).say(random.choice(kinds), action=random.choice(actions), **fields)
        rig.wait(0.01)
    assert [tab.closed for tab in tabs] == [None] * 3
    assert all(abs(command.drive) <= 1 for _, command in rig.commands)


def test_an_offer_with_its_answer_filled_in_calls_the_operator_too(rig):
    tab = Tab(rig, "pat")
    rig.wait(2.5)
    rig.bench.ask(kind="choice", choices=("go", "wait"))
    rig.consoles[0].seat.hear(rig.bench.selector.state.cases["r1", "q"].request)
    filled = Suggestion(request_id="q", rover="r1", source="memory", choice="go")
    rig.bench.selector.suggestions.hear(filled)
    rig.wait(1)
    assert "The memory suggests" in tab.view["call"]["detail"]
