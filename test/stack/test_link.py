"""The link's rules, between real routers, gateways and the selector."""

import random
from dataclasses import replace

import pytest

from assist_common import topics
from assist_common.link import wire
from assist_common.link.codec import FormatError, encode
from assist_common.link.trace import notes_in
from assist_common.link.wire import Item
from assist_common.pose import Pose
from assist_common.records import (
    Command,
    HelpRequest,
    PathReport,
    Release,
    Reply,
    Safety,
    Score,
    Spot,
    Spots,
    Stop,
)
from assist_common.standard import ERROR
from assist_selector.journal import FILE_NAME, read_journal
from support.link_rig import LinkRig
from support.selector_bench import make_mission

HOURS = [0, 5 * 3600, -900]  # The memory bus begins at 1,000 s.
STOP_ALL = Stop(owner="supervisor", origin="desk", number=1)
REQUEST = HelpRequest(id="q1", rover="cart", task_type="docking", scores_later=True)


@pytest.fixture
def rig(tmp_path):
    return LinkRig(tmp_path)


def driven(rig, cart):
    """Ann takes it, and holds it at full speed backwards until the timer is cancelled."""
    cart.bus.publisher(topics.REQUESTS)(REQUEST)
    command = Command(sender="ann", lease_id=rig.lease(), drive=-1.0)
    send = rig.publisher(topics.OPERATOR_COMMAND.of("cart"))
    timer = rig.bus.every(0.05, lambda: send(replace(command, stamp_s=rig.bus.now_s())))
    rig.wait_until(lambda: cart.speed < 0, "the operator's command", 5)
    return timer


def stored(rig, kind):
    return [entry for entry in read_journal(rig.out / FILE_NAME) if isinstance(entry, kind)]


def say(robot, name, record):
    """As a program would that has the robot's credential, and is not our agent."""
    robot.up.send(Item(robot.bus.steady_s(), name, encode(record)).packed())


@pytest.mark.parametrize("lead_s", HOURS)
def test_each_side_sees_times_on_its_own_clock(rig, lead_s):
    cart = rig.running(lead_s=lead_s)
    cart.delay_s, boards = 0.05, cart.listen(topics.BOARD)
    poses = rig.listen(topics.ODOM.of("cart"))
    driven(rig, cart)
    cart.send_pose(Pose(stamp_s=cart.bus.now_s(), x_m=2.0))
    rig.wait_until(lambda: poses)
    assert poses[0].stamp_s == pytest.approx(rig.bus.now_s(), abs=0.2)
    left_s = rig.boards[-1].tickets[0].deadline_s - rig.bus.now_s()
    assert boards[-1].tickets[0].deadline_s - cart.bus.now_s() == pytest.approx(left_s, abs=0.1)
    rig.wait(5)
    assert rig.links["cart"].round_trip_s == pytest.approx(0.11, abs=0.05)


@pytest.mark.parametrize("way", ["down", "up down"])
@pytest.mark.parametrize("stall_s", [0.6, 2.0, 8.0])
def test_a_command_ends_with_the_link_and_is_never_played_late(rig, way, stall_s):
    timer = driven(rig, cart := rig.running())
    cart.stalled = way
    rig.wait(0.3)
    timer.cancel()
    assert cart.speed == 0
    cart.speeds.clear()
    rig.wait(stall_s - 0.3)
    cart.stalled = ""
    rig.wait(3)
    assert not any(cart.speeds)
    timer.reset()
    rig.wait_until(lambda: cart.speed < 0, "driving again", 2)


def test_a_command_that_was_held_up_before_the_gateway_is_not_played(rig):
    driven(rig, cart := rig.running()).cancel()
    command = Command(sender="ann", lease_id=rig.ticket("leased").lease_id, drive=-1.0)
    rig.wait(1)
    cart.speeds.clear()
    rig.publisher(topics.OPERATOR_COMMAND.of("cart"))(
        replace(command, stamp_s=rig.bus.now_s() - 0.5)
    )
    rig.wait(1)
    assert not any(cart.speeds)


def test_a_queue_that_grows_is_not_taken_for_a_longer_link(rig):
    timer = driven(rig, cart := rig.running())
    cart.bytes_per_s = 1500
    rig.wait(2.5)
    timer.cancel()
    cart.speeds.clear()
    rig.wait(5)
    assert not any(cart.speeds)


def test_old_boards_do_not_set_a_robot_going_before_the_stop_behind_them(rig):
    cart = rig.running()
    cart.stalled = "down"
    rig.wait(2.5)
    rig.publisher(topics.STOP)(STOP_ALL)
    rig.wait_until(lambda: cart.speed == 0, "the cut-off", 1.6)
    cart.speeds.clear()
    cart.stalled = ""
    rig.wait(5)
    assert not any(cart.speeds)


def test_a_stop_needs_no_selector_and_a_missed_release_is_told_again(rig):
    cart, safeties = rig.running(), rig.listen(topics.SAFETY.of("cart"))
    rig.selector.bus.close()
    rig.publisher(topics.STOP)(STOP_ALL)
    rig.wait_until(lambda: cart.speed == 0 and safeties[-1].stops, "the confirmation", 0.1)
    rig.selector.close()
    rig.start_node("selector", rig.mission)
    rig.wait_until(lambda: rig.stops[-1].stops, "the router's copy to be stored")
    assert (rig.stops[-1].stops[0].owner, rig.stops[-1].stops[0].rover) == ("supervisor", "")
    gateway, cart.gateway = cart.gateway, None
    cart.cut()
    rig.publisher(topics.RELEASE)(Release(sender="supervisor", stops=(STOP_ALL,)))
    rig.wait(5)
    assert not rig.links["cart"].connected
    cart.gateway = gateway
    rig.wait_until(lambda: cart.speed == 0.3, "autonomy", 2)


def test_a_stop_that_has_been_lifted_confirms_no_later_one(rig):
    cart, safeties = rig.running(), rig.listen(topics.SAFETY.of("cart"))
    rig.publisher(topics.STOP)(STOP_ALL)
    rig.wait(1)
    cart.stalled = "up"
    rig.publisher(topics.RELEASE)(Release(sender="supervisor", stops=(STOP_ALL,)))
    rig.wait_until(lambda: cart.speed == 0.3, "autonomy", 1)
    assert safeties[-1].stops == ()


@pytest.mark.parametrize("picture", [b"", b"\xff\xd8\xff" + bytes(300_000)], ids=["plain", "large"])
def test_a_request_made_offline_is_sent_once(rig, picture):
    cart, heard = rig.running(), rig.listen(topics.REQUESTS)
    cart.stalled = "up down"
    ask = cart.bus.publisher(topics.REQUESTS)
    for _ in range(20):
        ask(replace(REQUEST, stamp_s=cart.bus.now_s(), picture=picture))
        rig.wait(0.5)
    cart.stalled = ""
    rig.wait(10)
    assert [request.picture for request in heard] == [picture]
    assert len(stored(rig, HelpRequest)) == 1


def test_an_answer_that_was_missed_is_told_once(rig):
    driven(rig, cart := rig.running()).cancel()
    rig.wait(2)
    answers, cart.stalled = cart.listen(topics.RESPONSES), "down"
    rig.reply(Reply(operator="ann", lease_id=rig.ticket("leased").lease_id, answer="finish"))
    rig.wait(10)
    cart.stalled = ""
    for _ in range(2):
        rig.wait(2)
        cart.cut()
    rig.wait(2)
    assert [reply.answer for reply in answers] == ["finished"]


def test_a_request_that_no_selector_had_is_sent_again(rig):
    cart = rig.running()
    rig.selector.bus.close()
    rig.selector.close()
    cart.bus.publisher(topics.REQUESTS)(REQUEST)
    rig.wait(6)
    assert cart.speed == 0
    rig.start_node("selector", rig.mission)
    assert rig.ticket("offered").request.id == "q1"


def test_a_large_picture_on_a_narrow_link_holds_up_neither_a_stop_nor_its_confirmation(rig):
    cart, safeties = rig.running(), rig.listen(topics.SAFETY.of("cart"))
    cart.bytes_per_s, cart.delay_s, session = 12_500, 0.05, cart.session
    cart.bus.publisher(topics.REQUESTS)(replace(REQUEST, picture=b"\xff\xd8\xff" + bytes(100_000)))
    rig.wait(4)
    rig.publisher(topics.STOP)(STOP_ALL)
    rig.wait_until(lambda: safeties[-1].stops, "the confirmation", 0.5)
    rig.ticket("queued")
    assert cart.session is session


def test_a_round_trip_of_ten_seconds_keeps_its_connection(rig):
    cart = rig.join()
    cart.delay_s = 5.0
    rig.wait_until(lambda: cart.speed == 0.3, "autonomy", 40)
    session, _ = cart.session, cart.speeds.clear()
    rig.wait(20)
    assert cart.session is session and all(cart.speeds)
    assert rig.links["cart"].round_trip_s == pytest.approx(10, abs=0.1)


def test_what_is_latched_reaches_a_robot_that_joins_later(rig):
    rig.publisher(topics.TO_AVOID.of("cart"))(Spots(spots=(Spot(),)))
    (cart := rig.join()).delay_s = 0.1
    heard = cart.listen(topics.TO_AVOID.of("cart"))
    assert rig.wait_until(lambda: heard, timeout_s=3)[0].spots == (Spot(),)


def test_a_robot_hears_nothing_of_another(rig):
    cart, tug = rig.running(), rig.running("tug")
    driven(rig, cart)
    rig.publisher(topics.STOP)(Stop(owner="supervisor", rover="cart", number=1))
    rig.wait(1)
    cart.bus.publisher(topics.SCORES)(Score(request_id="q1", rover="cart", withdrawn=True))
    rig.wait_until(lambda: not rig.boards[-1].tickets)
    rig.wait(1)
    assert any(item.name == topics.OUTCOMES.name for item in cart.carried["down"])
    assert not any(b"cart" in item.data or b'"ann"' in item.data for item in tug.carried["down"])
    assert tug.speed == 0.3


def test_a_robot_speaks_only_for_itself(rig):
    cart, tug = rig.running(), rig.running("tug")
    refusals = cart.listen(topics.REFUSALS)
    cart.bus.publisher(topics.REQUESTS)(replace(REQUEST, rover="tug"))
    assert rig.wait_until(lambda: refusals)[0].code == "unknown_robot"

    rig.publisher(topics.STOP)(held := Stop(owner="supervisor", rover="cart", number=1))
    rig.wait(1)
    say(cart, topics.REQUESTS.name, replace(REQUEST, rover="tug", opened_by="ann"))
    say(cart, topics.RELEASE.name, Release(sender="supervisor", stops=(held,)))
    forged = STOP_ALL, replace(STOP_ALL, rover="tug"), replace(held, number=2**63)
    say(cart, topics.SAFETY.name, Safety(rover="tug", stops=forged))
    say(cart, topics.STOP.name, STOP_ALL)
    rig.wait(1)
    assert [(r.rover, r.opened_by) for r in stored(rig, HelpRequest)] == [("cart", "")]
    stops = {(stop.owner, stop.rover, stop.number) for stop in rig.stops[-1].stops}
    assert ("supervisor", "cart", 1) in stops and tug.speed == 0.3
    assert {stop[:2] for stop in stops} == {("supervisor", "cart"), ("cart/supervisor", "cart")}


def test_a_robot_cannot_report_on_anothers_path(rig):
    cart, tug, reports = rig.running(), rig.running("tug"), rig.listen(topics.PATHS)
    cart.bus.publisher(topics.REQUESTS)(REQUEST)
    lease = rig.lease()
    rig.wait(0.5)
    for robot in (tug, cart):
        say(robot, topics.PATHS.name, PathReport(request_id="q1", rover="cart"))
        say(robot, topics.PATHS.name, PathReport(lease_id=lease, operator="ann"))
    rig.wait(0.5)
    told = sorted((report.rover, report.lease_id) for report in reports)
    assert told == [("cart", 0), ("cart", lease), ("tug", 0)]  # The last is of tug's own q1.


def test_a_programs_stop_on_the_robot_holds_offline_and_is_lifted_by_its_owner(rig):
    cart = rig.running(lead_s=-900, on_lost_link="continue")
    cart.stalled = "up down"
    cart.bus.publisher(topics.STOP)(stop := Stop(owner="bumper"))
    rig.wait(6)
    assert cart.speed == 0
    cart.stalled = ""
    (listed,) = rig.wait_until(lambda: rig.stops[-1].stops, "the stop to be stored")
    assert (listed.owner, listed.rover) == ("cart/bumper", "cart")
    cart.bus.publisher(topics.RELEASE)(Release(sender="bumper", stops=(stop,)))
    rig.wait_until(lambda: cart.speed == 0.3, "autonomy", 3)


@pytest.mark.parametrize("gateways", [1, 2])
def test_a_second_agent_is_refused_and_reported(rig, gateways):
    other, told = (
        rig.add_gateway() if gateways == 2 else rig.gateway,
        rig.listen(topics.DIAGNOSTICS),
    )
    cart = rig.running()
    rig.wait(0.5)
    thief = rig.join(agent="second")
    thief.gateway = other
    rig.wait(4)
    assert set(thief.denials) == {"duplicate"} and not any(thief.speeds) and cart.speed == 0.3
    assert (rig.links["cart"].address, rig.links["cart"].duplicate) == ("at first", "at second")
    assert any(s.level == ERROR and "at second" in s.message for m in told for s in m.statuses)
    assert [note.event for note in rig.gateway.take_news().notes][-1] == "robot_duplicate"

    cart.gateway = None
    cart.cut()
    rig.wait(4)
    assert (rig.links["cart"].address, rig.links["cart"].duplicate) == ("at second", "at first")
    rig.wait(30)
    assert not rig.links["cart"].duplicate


def test_an_agent_that_restarts_behind_a_dead_connection_is_no_rival(rig):
    links = rig.listen(topics.LINKS)
    rig.running().stalled = "up down"
    rig.running(agent="second")
    rig.wait(3)
    assert not any(link.duplicate for message in links for link in message.links)


def test_a_robot_moves_to_another_gateway_with_its_lease(rig):
    other = rig.add_gateway()
    driven(rig, cart := rig.running())
    cart.uplink.disconnect()
    cart.session, cart.gateway = None, other
    rig.wait(0.5)
    assert cart.speed < 0 and not rig.gateway.sessions
    rig.wait(5)
    assert rig.links["cart"].connected and not rig.links["cart"].duplicate


def test_an_idle_robot_sends_about_a_message_a_second(rig):
    cart = rig.running()
    cart.bus.every(0.02, lambda: cart.send_pose(Pose(x_m=1.0 + random.random() * 1e-5)))
    rig.wait(3)
    safeties = rig.listen(topics.SAFETY.of("cart"))
    cart.carried = {"up": [], "down": []}
    rig.wait(20)
    assert len({item.sent_s for item in cart.carried["up"]}) <= 21 >= len(cart.carried["down"])
    assert len(safeties) >= 20 and safeties[-1].stamp_s > rig.bus.now_s() - 1.1


def test_no_message_can_end_the_gateway(rig):
    cart, rng = rig.running(), random.Random(1)
    driven(rig, cart)
    rig.publisher(topics.STOP)(STOP_ALL)
    rig.wait(1)
    samples, refused = [item.packed() for item in cart.carried["up"]], 0
    for _ in range(3000):
        message = bytearray(rng.choice(samples))
        message[rng.randrange(len(message))] = rng.choice(b'0123456789-e"[{,x\xff')
        try:
            cart.session.hear(bytes(message))
        except FormatError:
            refused += 1
    rig.wait(1)
    assert 1000 < refused < 3000
    with pytest.raises(FormatError, match="over"):
        cart.session.hear(Item(0, topics.SCORES.name, bytes(wire.MAX_ITEM_BYTES + 1)).packed())


def test_a_robots_last_seconds_go_up_only_to_a_recorder_during_a_request(rig):
    cart, traces = rig.running(), rig.listen(topics.TRACE.of("cart"))
    rig.wait(20)
    assert topics.TRACE.name not in {item.name for item in cart.carried["up"]}
    cart.bus.publisher(topics.REQUESTS)(REQUEST)
    rig.wait(3)
    ages_s = [note.age_s for note in notes_in(traces[0]) if note.by_autonomy]
    assert max(ages_s) > 12 and len(ages_s) > 100
    assert max(note.age_s for note in notes_in(traces[-1])) < 0.5


def test_a_robot_that_is_moved_to_a_stopped_site_halts_and_confirms_it(rig):
    def place_tug(site):
        homes = {"cart": "north", "tug": site}
        rovers = [{"id": name, "remote": True, "site": home} for name, home in homes.items()]
        rig.selector.reload(make_mission(["ann"], rovers, sites=[{"id": "north"}, {"id": "south"}]))
        rig.wait(0.5)

    cart, tug, safeties = rig.running(), rig.running("tug"), rig.listen(topics.SAFETY.of("tug"))
    place_tug("south")
    rig.publisher(topics.STOP)(whole := Stop(owner="plc", rover="site:north"))
    rig.wait(0.5)
    assert (cart.speed, tug.speed) == (0, 0.3)
    place_tug("north")
    assert tug.speed == 0 and [stop.owner for stop in safeties[-1].stops] == ["plc"]
    rig.publisher(topics.RELEASE)(Release(sender="plc", stops=(whole,)))
    rig.wait_until(lambda: cart.speed == tug.speed == 0.3, "both to go on")
