from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from assist_common.frame import Frame
from assist_common.video.codec import Encoder
from assist_common.video.coded import Chain
from assist_common.video.filming import Backlog, Shot
from assist_common.video.levels import LEVELS
from support.video_rig import number_of, numbered

pytest.importorskip("av")


def footage(count, keys=()):
    encoder = Encoder()
    return [
        encoder.encode(numbered(n), n / 15, LEVELS[3], h264=True, key=n in keys)
        for n in range(count)
    ]


def test_pictures_decode_in_any_order():
    chain = Chain()
    frames = [chain.add(each) for each in footage(20, keys=[12])]
    order = Random(1).sample(range(20), 20)
    assert [number_of(frames[n].picture) for n in order] == order


def test_after_a_gap_nothing_is_shown_until_a_key_frame():
    chain, sent = Chain(), footage(12, keys=[8])
    frames = [chain.add(each) for each in (*sent[:3], *sent[4:])]
    assert [number_of(each.picture) for each in frames if each] == [0, 1, 2, 8, 9, 10, 11]


@pytest.mark.parametrize("seed", range(10))
def test_damaged_video_is_a_fault_or_a_picture_and_ends_at_a_key_frame(seed):
    rng, chain, sent = Random(seed), Chain(), footage(5, keys=[4])
    data = sent[place := rng.randrange(3)].data
    spoilt = rng.choice([b"", rng.randbytes(500), data[:20], data[:40] + rng.randbytes(900)])
    sent[place] = replace(sent[place], data=spoilt)
    for each in sent:
        if frame := chain.add(each):
            assert frame.picture.size == (320, 240) or frame.fault
    assert (frame.fault, number_of(frame.picture)) == ("", 4)


@pytest.mark.parametrize("size", [(2, 2), (321, 243), (4000, 3), (1080, 1920)])
@pytest.mark.parametrize("h264", [True, False])
def test_any_size_keeps_its_colour(size, h264):
    frame = Frame(0.0, *size, 3 * size[0], "bgr8", bytes((20, 90, 200)) * size[0] * size[1])
    picture = Chain().add(Encoder().encode(frame, 0.0, LEVELS[5], h264=h264)).picture
    assert max(picture.size) <= 1280
    assert picture.getpixel((1, 1)) == pytest.approx((200, 90, 20), abs=5)


def test_a_backlog_over_its_bound_keeps_an_even_spread():
    backlog = Backlog()
    for number in range(100):
        backlog.put(Shot(numbered(number), number), number, 10.5 * 320 * 240 * 3)
    backlog.start(LEVELS[0], h264=False)
    times_s = [each.came_s for each in backlog.take(wait=True)]
    assert (len(times_s), times_s[0], times_s[-1]) == (10, 0, 99)
    assert max(b - a for a, b in pairwise(times_s)) <= 20
