import asyncio
import random
import threading
import time

import pytest

from assist_common import topics
from assist_common.bus.loop import LoopBus, LoopNetwork, Mailbox
from assist_common.records import Board, Decision, Footage, Stop


class Side:
    def __init__(self, network, name, pace_s=0.0):
        self.mailbox = Mailbox(f"/{name}", pace_s)
        self.bus = LoopBus(network, self.mailbox)

    def listen(self, topic, **options):
        heard = []
        self.bus.subscribe(topic, heard.append, **options)
        return heard

    def run(self, until=lambda: True, least_s=0.0):
        async def waiting():
            await asyncio.sleep(least_s)
            while not until():
                await asyncio.sleep(0.001)

        self.mailbox.loop.run_until_complete(asyncio.wait_for(waiting(), 20))


@pytest.fixture
def side():
    network, sides = LoopNetwork(), []
    yield lambda *given: sides.append(Side(network, *given)) or sides[-1]
    for each in sides:
        each.mailbox.close()


def test_a_late_listener_is_told_the_state_and_the_history_but_no_event(side):
    early, late = side("early"), side("late")
    sent = {topics.BOARD: Board, topics.DECISIONS: Decision, topics.STOP: Stop}
    for topic, kind in sent.items():
        send = early.bus.publisher(topic)
        for stamp_s in (1.0, 2.0):
            send(kind(stamp_s=stamp_s))
    heard = [late.listen(topic) for topic in sent]
    late.run()
    assert [[record.stamp_s for record in each] for each in heard] == [[2.0], [1.0, 2.0], []]
    assert [end.node for end in late.bus.publishers("assist/board")] == ["/early"]


def test_a_part_that_falls_behind_loses_video_and_no_stop(side):
    quick, slow = side("quick"), side("slow")
    video, stops = slow.listen(topics.VIDEO.of("r1")), slow.listen(topics.STOP)
    film = quick.bus.publisher(topics.VIDEO.of("r1"))
    for _ in range(30_000):
        film(Footage())
    quick.bus.publisher(topics.STOP)(Stop())
    slow.run(lambda: stops)
    assert len(video) == 10_000
    film(Footage())
    slow.run(lambda: len(video) > 10_000)


def test_what_has_been_closed_is_neither_heard_nor_kept(side):
    one = side("one")
    branch, heard = one.bus.branch(), []
    branch.subscribe(topics.BOARD, heard.append)
    branch.every(0.001, lambda: heard.append("tick"))
    branch.publisher(topics.BOARD)(Board())
    branch.close()
    later = one.listen(topics.BOARD)
    one.run(least_s=0.02)
    assert heard == later == one.bus.publishers("assist/board") == []


@pytest.mark.parametrize("pace_s", [0.0, 0.002])
def test_threads_lose_nothing_and_keep_each_senders_order(side, pace_s):
    listener, count = side("listener", pace_s), 3000
    heard = listener.listen(topics.STOP)

    def talk(name, send):
        rng = random.Random(name)
        for number in range(count):
            send(Stop(owner=name, number=number))
            if rng.random() < 0.02:
                time.sleep(rng.random() / 500)

    senders = {name: side(name).bus.publisher(topics.STOP) for name in "abc"}
    for each in senders.items():
        threading.Thread(target=talk, args=each).start()
    listener.run(lambda: len(heard) == 3 * count)
    for name in senders:
        assert [stop.number for stop in heard if stop.owner == name] == [*range(count)]


def test_a_sampled_topic_gives_one_message_a_period(side):
    one = side("one")
    heard, send = one.listen(topics.STOP, every_s=60), one.bus.publisher(topics.STOP)
    for number in range(5):
        send(Stop(number=number))
    one.run()
    assert heard == [Stop(number=0)]


def test_a_timer_skips_the_turns_that_it_missed_and_may_cancel_itself(side):
    one, calls = side("one"), []
    timer = one.bus.every(
        0.01, lambda: calls.append(time.monotonic()) or (calls[2:] and timer.cancel())
    )
    time.sleep(0.1)
    one.run(timer.is_canceled)
    one.run(least_s=0.03)
    assert len(calls) == 3 and calls[2] - calls[0] >= 0.009


def test_an_exception_silences_its_own_part_alone(side):
    faulty, sound = side("faulty"), side("sound")
    faulty.bus.subscribe(topics.STOP, lambda _: 1 / 0)
    deaf, heard = faulty.listen(topics.STOP), sound.listen(topics.STOP)
    sound.bus.publisher(topics.STOP)(Stop())
    faulty.run()
    sound.run()
    assert isinstance(faulty.mailbox.failure, ZeroDivisionError)
    assert (deaf, heard) == ([], [Stop()])
