"""A remote robot's camera through its agent and a gateway, on links that the test spoils."""

import math
from dataclasses import replace

import pytest

from assist_common import robot_topics, topics
from assist_common.link.codec import decode
from assist_common.link.wire import Item, items_of
from assist_common.mission.enrolled import with_enrolled
from assist_common.records import Footage, HelpRequest, Look
from assist_common.video import codec
from assist_common.video.coded import Coded
from assist_common.video.levels import BEST, INSET, LEVELS, RECORDED
from assist_common.video.receiver import Receiver
from assist_common.video.sender import Sender
from assist_server.gateway.vetting import entry_at_service
from support.arm_rig import ARM, URDF, LaggingArm
from support.link_rig import LinkRig, Pipe, RobotBus
from support.video_rig import encode_at_once, number_of, numbered
from teleop_ui.feeds.panels import open_console
from teleop_ui.operator.video import Video

FPS = 15
needs_h264 = pytest.mark.skipif(not codec.HAS_H264, reason="needs av")


class Viewer:
    """One process of the service."""

    def __init__(self, rig, **look):
        self.look, self.frames, self.video = Look(**{"level": BEST, **look}), [], Video()
        self._rig, receiver = rig, Receiver(rig.bus, self._see)
        self.timer = rig.bus.every(0.1, lambda: receiver.look("cart", self.look))

    def _see(self, _, frame):
        self.frames.append((now_s := self._rig.bus.now_s(), frame))
        if not frame.footage.past:
            self.video.put(frame, 0.0, now_s)

    @property
    def age_s(self):
        self.video.advance(now_s := self._rig.bus.now_s(), now_s)
        return self.video.age_s


class Filming(LinkRig):
    def __init__(self, folder, lead_s=0.0, cameras=1, **entry):
        super().__init__(folder)
        named = [{"topic": f"camera_{n}"} for n in range(cameras)]
        self.cart = cart = self.join(lead_s=lead_s, cameras=named, **entry)
        bus, line = RobotBus(cart.network, "agent"), cart.uplink.video
        self.sender = Sender(bus, bus, cart.rover, line.ready)
        self.taken_s, self.frozen, self.sent = [], False, self.listen(topics.VIDEO.of("cart"))
        self._cameras = [cart.bus.publisher(each) for each in robot_topics.cameras(cart.rover)]
        self._publish, self._pipe = self.publisher(topics.VIDEO.of("cart")), Pipe(cart, "up")
        line.on_wanted = lambda: line.connect(self._pipe)
        self.bus.every(0.005, lambda: self._pipe.deliver(self._carry))
        cart.bus.every(1 / FPS, self._shoot)
        self.wait(1)

    def _shoot(self):
        if not self.frozen:
            self._frame = numbered(len(self.taken_s), self.cart.bus.now_s())
            self.taken_s.append(self.cart.network.now_ns * 1e-9)
        for send in self._cameras:
            send(replace(self._frame))

    def _carry(self, message):
        for item in items_of(message):
            self._publish(decode(Footage, item.data))
            self.cart.uplink.video.hear(Item(0.0, "receipt").packed())

    def bits_per_s(self, seconds):
        self.sent.clear()
        self.wait(seconds)
        return 8 * sum(len(each.data) for each in self.sent) / seconds


@pytest.fixture(autouse=True)
def _no_threads(monkeypatch):
    encode_at_once(monkeypatch)


def test_video_flows_only_while_somebody_looks_and_once_for_all(tmp_path):
    rig = Filming(tmp_path)
    assert rig.bits_per_s(2) == 0
    viewers = [Viewer(rig), Viewer(rig)]
    rig.wait(2)
    viewers.append(late := Viewer(rig))
    rig.wait(1)
    assert number_of(late.frames[-1][1].picture) >= len(rig.taken_s) - 2
    rig.bits_per_s(2)
    assert len(rig.sent) == pytest.approx(2 * FPS, abs=2)
    for viewer in viewers:
        viewer.timer.cancel()
    rig.wait(3.5)
    assert rig.bits_per_s(2) == 0


@pytest.mark.parametrize("lead_s", [0.0, 5 * 3600.0, -900.0])
def test_a_pictures_age_is_true_whatever_the_robots_clock_says(tmp_path, lead_s):
    rig = Filming(tmp_path, lead_s)
    rig.cart.delay_s, viewer = 0.15, Viewer(rig)

    def check(least_s, most_s):
        age_s, number = viewer.age_s, number_of(viewer.video.frame.picture)
        assert age_s == pytest.approx(rig.bus.now_s() - rig.taken_s[number], abs=0.04)
        assert least_s < age_s < most_s

    rig.wait(4)
    check(0.15, 0.3)
    rig.cart.network.lead_s += 7200
    rig.wait(3)
    check(0.15, 0.3)
    rig.cart.stalled = "up"
    rig.wait(1.5)
    rig.cart.stalled = ""
    rig.wait(0.02)
    check(0.9, 2.0)
    rig.wait(2)
    check(0.15, 0.3)
    rig.frozen, viewer.look = True, replace(viewer.look, key=True)
    rig.wait(3)  # Key frames of the last picture do not make it new.
    check(3.0, 3.3)


@needs_h264
def test_the_rate_follows_the_robots_link_down_and_up(tmp_path):
    rig = Filming(tmp_path)
    rig.cart.delay_s, viewer = 0.04, Viewer(rig)
    rig.wait(4)
    assert 0.7e6 < rig.bits_per_s(2) < 1e6
    rig.cart.bytes_per_s = 250e3 / 8
    rig.wait(6)
    viewer.frames.clear()
    assert 90e3 < rig.bits_per_s(10) < 250e3
    ages_s = [came_s - frame.stamp_s for came_s, frame in viewer.frames]
    assert len(ages_s) > 10 * 12 and max(ages_s) < 0.7 and sorted(ages_s)[len(ages_s) // 2] < 0.15
    rig.cart.bytes_per_s = math.inf
    assert any(rig.bits_per_s(1) > 0.7e6 for _ in range(35))


@needs_h264
def test_the_slowest_person_sets_the_rate_and_the_recorder_does_not(tmp_path):
    rig = Filming(tmp_path)
    Viewer(rig, level=RECORDED, recording=True)
    rig.wait(3)
    assert rig.bits_per_s(2) == pytest.approx(LEVELS[RECORDED].bits_per_s, rel=0.2)
    Viewer(rig)
    rig.wait(2)
    assert rig.bits_per_s(2) > 0.7e6
    Viewer(rig, level=INSET)
    rig.wait(1)
    assert rig.bits_per_s(2) < 1.1 * LEVELS[INSET].bits_per_s


@needs_h264
def test_a_viewer_without_the_codec_is_sent_jpeg(tmp_path):
    rig = Filming(tmp_path)
    viewer, ask = Viewer(rig), rig.publisher(topics.LOOKS.of("cart"))
    rig.wait(1)
    assert isinstance(viewer.frames[-1][1], Coded)
    rig.bus.every(0.25, lambda: ask(Look(viewer="humble", level=BEST)))
    rig.wait(1)
    frame = viewer.frames[-1][1]
    assert frame.data.startswith(b"\xff\xd8") and number_of(frame.picture) > len(rig.taken_s) - 4


def test_the_seconds_before_a_recording_are_sent_too(tmp_path):
    rig = Filming(tmp_path, lead_s=3600.0, cameras=2)
    rig.wait(20)
    began_s, recorder = rig.bus.now_s(), Viewer(rig, level=RECORDED, recording=True)
    rig.wait(5)
    past = [frame for _, frame in recorder.frames if frame.footage.past]
    assert began_s - 12.1 < past[0].stamp_s < began_s - 10 and past[-1].stamp_s > began_s - 0.6
    for frame in past:
        assert frame.stamp_s == pytest.approx(rig.taken_s[number_of(frame.picture)], abs=0.03)
    assert {each.camera for each in rig.sent} == {0}


def test_a_look_at_a_camera_that_is_not_there_does_nothing(tmp_path):
    rig = Filming(tmp_path)
    Viewer(rig, camera=5)
    assert rig.bits_per_s(1) == 0
    Viewer(rig, level=4_000_000)
    assert rig.bits_per_s(1) > 0


def test_a_panel_sees_a_remote_robot(tmp_path):
    rig = Filming(tmp_path)
    console = open_console(rig.bus, "ann")
    rig.bus.every(0.05, console.tick)
    rig.cart.bus.publisher(topics.REQUESTS)(HelpRequest(id="q", rover="cart", task_type="docking"))
    rig.wait(3)
    assert number_of(console.video.frame.picture) >= len(rig.taken_s) - 3
    assert console.video.age_s < 0.2


def test_a_panel_works_a_remote_arm_by_two_large_pictures(tmp_path):
    rig = Filming(tmp_path, lead_s=4000.0, arm=ARM)
    rig.selector.reload(with_enrolled(rig.mission, (entry_at_service(rig.cart.rover, "cart"),)))
    arm = LaggingArm(RobotBus(rig.cart.network, "servo_node"), rig.cart.rover.arm)
    arm.picture = None
    arm.describe(URDF)
    console = open_console(rig.bus, "ann")
    rig.bus.every(0.05, console.tick)
    request = HelpRequest(id="q", rover="cart", task_type="pick", modes=("arm",))
    rig.cart.bus.publisher(topics.REQUESTS)(request)
    rig.wait(3)
    console.press("key", "confirm")
    rig.wait(1)
    assert [video.frame.picture.width for video in console.senses.videos] == [320, 320]
    console.pick(0.3, 0.0, "wrist")
    target = console.mode.target
    console.press("key", "confirm")
    rig.wait_until(lambda: math.dist(arm.place, target) < 0.01, "the step", 6)
    assert len(arm.places) > 20


@pytest.mark.parametrize("field", ["serial", "stream", "number", "width", "height", "camera"])
@pytest.mark.parametrize("value", [-1, 2**40])
def test_footage_with_impossible_numbers_is_ignored(tmp_path, field, value):
    rig = LinkRig(tmp_path)
    viewer, send = Viewer(rig), rig.publisher(topics.VIDEO.of("cart"))
    rig.wait(0.2)
    sound = codec.Encoder().encode(numbered(1), 1.0, LEVELS[0], h264=False)
    for footage in replace(sound, **{field: value}), sound:
        send(footage)
    rig.wait(0.1)
    assert [frame.footage for _, frame in viewer.frames] == [sound]
