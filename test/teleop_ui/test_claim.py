"""Two consoles and one seat."""

from assist_common import records as r
from support.panel_rig import ConsoleRig
from teleop_ui.operator.claim import FREE_S
from teleop_ui.operator.status import status_of


def together(seconds, *rigs):
    """Each hears every claim, its own too. Afterwards `sent` holds only the last second."""
    for step in range(round(seconds / 0.05), 0, -1):
        claims = [rig.claims.pop() for rig in rigs for _ in range(len(rig.claims))]
        for rig in rigs:
            for claim in claims:
                rig.console.on_claim(claim)
            if step == 20:
                rig.sent.clear()
            rig.wait()


def test_the_second_console_can_only_stop():
    first, second = ConsoleRig(), ConsoleRig(lambda_a=1.0)
    together(2, first, second)
    second.samples.clear()
    second.offer()
    second.tap("confirm")
    second.lease()
    second.console.press("key", "up")
    together(0.9, first, second)
    assert status_of(second.console).title == "Another console has pat's seat"
    assert first.of(r.Presence)
    assert not second.sent + second.samples
    second.console.press("escape", "stop")
    assert [type(record) for record in second.sent] == [r.Stop]


def test_a_new_console_says_nothing_until_it_has_listened():
    rig = ConsoleRig()
    assert min(claim.stamp_s for claim in rig.claims) > 101.4
    assert min(record.stamp_s for record in rig.sent) > 101.4


def test_taking_over_moves_the_seat_and_a_crash_frees_it():
    first, second = ConsoleRig(), ConsoleRig()
    together(2, first, second)
    second.tap("take_over")
    together(2, first, second)
    assert not first.sent
    assert second.of(r.Presence)[-1].available
    first.wait(FREE_S + 0.5)
    assert not first.of(r.Presence)[-1].available  # Whoever sat here has moved to the other.
    assert "Another console had your seat" in status_of(first.console).detail


def test_a_waiting_console_that_hung_does_not_take_its_own_silence_for_the_holders():
    first, second = ConsoleRig(), ConsoleRig()
    together(2, first, second)
    second.steady_s += 30
    second.wait(0.5)
    assert not second.sent
