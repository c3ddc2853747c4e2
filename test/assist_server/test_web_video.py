"""H.264 to pages, of a camera on the service's own bus."""

import struct

import pytest

from assist_common.video import codec
from support.video_rig import encode_at_once, number_of, numbered
from support.web_rig import Tab, WebRig

pytest.importorskip("av")


class Screen:
    """Decodes what a tab is sent, as its script would."""

    def __init__(self, tab, view):
        self.messages, self.numbers, self._decoder = [], [], codec.Decoder()
        send = tab.send
        tab.send = lambda message: (self._see(message), send(message))
        tab.say("look", action=view, number=1)

    def _see(self, message):
        if isinstance(message, bytes) and message[5] == 0:
            self.messages.append(message)
            self._decoder.decode(message[5:])
            self.numbers.append(number_of(self._decoder.picture))

    @property
    def keys(self):
        return [message[9] & 0x1F == 7 for message in self.messages]


@pytest.fixture
def rig(tmp_path, monkeypatch):
    encode_at_once(monkeypatch)
    rig = WebRig(tmp_path)
    rig.number, wait = 0, rig.wait

    def film(seconds):
        for _ in range(round(seconds / 0.07)):
            rig.number += 1
            rig.camera = numbered(rig.number)
            wait(0.07)

    rig.wait = film
    return rig


def test_all_pages_get_the_same_encoding_and_a_page_without_the_codec_gets_jpeg(rig):
    driver, plain = Screen(rig.driver(), "drive"), Tab(rig, "sam")
    rig.wait(2)
    viewer = Screen(Tab(rig, "vic"), "fleet")
    rig.wait(4)
    assert {m[5:] for m in viewer.messages[-30:-1]} < {m[5:] for m in driver.messages}
    assert driver.numbers[-30:] == [*range(driver.numbers[-30], driver.numbers[-1] + 1)]
    assert driver.numbers[-1] >= rig.number - 1 and len(plain.pictures) > 60


def test_a_slow_page_lowers_the_rate_and_is_never_far_behind(rig):
    tab = rig.driver(one_way_s=0.05)
    Screen(tab, "drive")
    rig.wait(4)
    tab.bits_per_s = 4e5
    rig.wait(4)
    tab.pictures = []
    rig.wait(10)
    late_s = sorted(late_s for late_s, _ in tab.pictures)
    assert len(late_s) > 120 and late_s[len(late_s) // 2] < 0.15 and late_s[-1] < 0.6
    assert 2e5 < tab.page.stream.bits_per_s < 4.5e5


def test_a_page_that_has_fallen_behind_skips_to_a_key_frame(rig):
    screen = Screen(tab := rig.driver(), "drive")
    rig.wait(3)
    tab.stalled = True
    rig.wait(2)
    before, tab.stalled = len(screen.numbers), False
    assert screen.numbers[-1] < rig.number - 20
    rig.wait(0.5)
    assert screen.keys[before] and screen.numbers[before] >= rig.number - 8


def test_a_picture_that_the_page_lost_brings_a_key_frame(rig):
    screen = Screen(tab := rig.driver(), "drive")
    rig.wait(5)
    number, say = struct.unpack_from(">BI", screen.messages[-1])[1] + 2, tab.say
    tab.say = lambda do, **f: say(do, **f, **{"action": "lost"} if f == {"number": number} else {})
    before = len(screen.messages)
    rig.wait(0.5)
    assert screen.keys[before:].count(True) == 1


def test_video_that_is_not_drawn_holds_the_robot_still(rig):
    Screen(tab := rig.driver(), "drive")
    rig.wait(1)
    tab.press("up")
    rig.wait(0.35)
    assert rig.moving
    say = tab.say
    tab.say = lambda do, **f: say(do, **f, **{"action": "lost"} if do == "drawn" else {})
    rig.wait(2.3)
    assert not rig.moving
