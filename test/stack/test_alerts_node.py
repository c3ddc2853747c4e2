"""The part that raises alerts and keeps the ledger, beside a real selector."""

from assist_common import records as r
from assist_common import topics
from assist_common.standard import ERROR, WARN
from assist_common.states import Action
from assist_server.ledger.store import FILE_NAME
from support.selector_bench import make_mission

MISSION = make_mission(operators=("pat",), rovers=("cart",))


def test_an_acknowledgement_is_answered_and_outlives_a_kill(rig):
    node = rig.start_node("escalation", MISSION)
    diagnostics, receipts = rig.listen(topics.DIAGNOSTICS), rig.listen(topics.RECEIPTS)

    def shown():
        (status,) = (each for each in diagnostics[-1].statuses if each.event == "silent")
        return status.level, status.message

    rig.wait(35)
    assert shown() == (ERROR, "cart is silent")
    about = {"action": Action.ACKNOWLEDGE, "rover": "cart", "sender": "sam (supervisor)"}
    for key, kind in (("a", "silent"), ("a", "silent"), ("b", "held")):
        rig.publisher(topics.INSTRUCTIONS)(r.Instruction(id=key, request_id=kind, **about))
    rig.wait(0.1)
    assert [(each.id, each.refusal) for each in receipts] == [
        ("a", ""),
        ("a", ""),
        ("b", "that alert has ended"),
    ]
    node.bus.close()
    rig.start_node("escalation", MISSION)
    rig.wait(35)
    assert shown() == (WARN, "cart is silent (acknowledged by sam)")


def test_whoever_is_offered_a_request_is_told_what_came_before_but_not_in_a_study(rig):
    for name in ("selector", "escalation"):
        rig.start_node(name, MISSION)
    rig.start_node("control_router", MISSION, rover="cart")
    told, offers = rig.listen(topics.EARLIER.of("pat")), rig.listen(topics.DECISIONS)
    present = rig.publisher(topics.PRESENCE)
    rig.bus.every(0.3, lambda: present(r.Presence(operator="pat", available=True)))
    rig.wait(3)
    assert not (rig.out / FILE_NAME).exists()

    def ask_and_answer(name):
        ask = r.HelpRequest(id=name, rover="cart", task_type="door", choices=("Wait", "Go"))
        rig.publisher(topics.REQUESTS)(ask)
        rig.wait_until(lambda: offers and offers[-1].request_id == name, "the offer")
        rig.wait(0.2)
        answer = {"answer": "answered", "choice": "Wait", "note": "It sticks"}
        rig.publisher(topics.REPLIES)(r.Reply(operator="pat", lease_id=offers[-1].id, **answer))
        rig.wait(2)

    ask_and_answer("first")
    ask_and_answer("second")
    rig.publisher(topics.SITTING)(r.Sitting())
    ask_and_answer("third")
    assert [(each.request_id, each.count) for each in told] == [("first", 0), ("second", 1)]
    (before,) = told[1].requests
    assert (before.done, before.notes) == ("Answered: Wait", ("pat: It sticks",))
