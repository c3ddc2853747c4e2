"""What robots and a supervisor may do to a `ConsoleRig` at any moment."""

from dataclasses import replace

from assist_common import records as r


def happen(rig, random):
    """One thing that fits the present state."""
    ticket, number = rig.seat.ticket, round(rig.steady_s * 100)
    if random.random() < 0.2:
        stop = r.Stop(owner=random.choice(["pat", "supervisor"]), origin="x", number=number)
        rig.hold(*[] if rig.stops.stops else [stop])
    elif ticket and random.random() < 0.6:
        rig.end(random.choice(["withdrawn", "recovered"]))
    elif random.random() < 0.4:
        rig.ask(lease_id=number, stamp_s=rig.now_s)
    else:
        reason = "It is stuck. " * random.choice([1, 40])
        rig.offer(lease_id=number, stamp_s=rig.now_s, reason=reason)


def answer_as_selector(rig):
    """Grant what the operator has accepted, and close what they are done with."""
    ticket, answer = rig.seat.ticket, rig.seat.answer
    if answer and answer.answer == "accept":
        rig.show(tickets=(replace(ticket, state="leased"),))
    elif answer:
        rig.end(answer.answer if answer.answer in ("answered", "passed", "on_site") else "declined")
