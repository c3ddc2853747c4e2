import uuid
from contextlib import closing

import pytest

from assist_common.bus.shortcut import MAX_BYTES, ShortcutReceiver, ShortcutSender


@pytest.fixture
def ends():
    with closing(ShortcutSender(link := uuid.uuid4().hex)) as sender:
        yield sender, lambda: closing(ShortcutReceiver(link))


def test_a_sender_is_told_while_no_recorder_is_there_and_finds_the_next(ends):
    sender, recorder = ends
    for life in range(2):
        assert not sender.send([("/lost", 0, b"")])
        with recorder() as receiver:
            assert sender.send(sent := [("/a", life, b"\0"), ("/b", life, b"")])
            assert [*receiver.take()] == sent and not [*receiver.take()]


def test_all_that_was_taken_arrives_in_order_also_from_a_sender_that_has_ended(ends):
    sender, recorder = ends
    with recorder() as receiver:
        assert not sender.send([("/large", 0, bytes(MAX_BYTES))])
        count = 0
        while sender.send([("/a", count, bytes(10_000))]):
            count += 1
        sender.close()
        assert count > 5 and [time_ns for _, time_ns, _ in receiver.take()] == [*range(count)]
