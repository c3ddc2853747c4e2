import math
import os
import re
from dataclasses import replace
from typing import get_args

import pytest

from assist_common import records as r
from assist_common.pose import Pose
from support.panel_rig import CART, ConsoleRig, FleetRig, OverviewRig, frame, packed
from support.selector_bench import asking

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.importorskip("PyQt5.QtWidgets", reason="needs PyQt5")
pytest.importorskip("pytestqt", reason="needs pytest-qt")

from PyQt5.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt5.QtGui import QKeyEvent, QMouseEvent
from PyQt5.QtWidgets import QApplication, QLabel, QWidget

from assist_common.sensors import Backdrop, Fix
from support.qt_rig import settle
from teleop_ui.operator.modes import registry
from teleop_ui.operator.modes.point.mode import PointOnMap
from teleop_ui.qt.widgets.lobby import Lobby
from teleop_ui.qt.widgets.operator_panel import OperatorPanel
from teleop_ui.qt.widgets.parts import PAINTERS
from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel
from teleop_ui.qt.widgets.theme import THEMES
from teleop_ui.screen.parts import Part

ROOM = (1366, 670)  # What a 1366 x 768 screen leaves under a title bar and tabs.


def opened(qtbot, panel):
    qtbot.addWidget(panel)
    panel.resize(*ROOM)
    panel.show()
    panel.activateWindow()
    qtbot.waitUntil(panel.isActiveWindow)
    if hasattr(panel, "refresh"):
        settle(panel)
    return panel


@pytest.fixture
def rig():
    return ConsoleRig(lambda_a=0.1, lambda_w=0.1)


@pytest.fixture
def panel(qtbot, rig):
    return opened(qtbot, OperatorPanel(rig.console))


@pytest.mark.parametrize("event", ["focus", "hide", "close", "shut_down"])
def test_a_key_whose_release_would_be_lost_is_let_go(qtbot, rig, panel, event):
    rig.lease()
    qtbot.keyPress(panel, Qt.Key_Up)
    assert rig.command.drive == 1
    other = opened(qtbot, QWidget()) if event == "focus" else getattr(panel, event)()
    assert rig.command.drive == 0
    if event == "focus":
        other.close()
        opened(qtbot, panel)
        repeat = QKeyEvent(QEvent.KeyPress, Qt.Key_Up, Qt.NoModifier, autorep=True)
        QApplication.sendEvent(panel, repeat)
        rig.wait()
        assert rig.command.drive == 0


def test_auto_repeat_does_not_interrupt_a_held_key(qtbot, rig, panel):
    rig.lease()
    qtbot.keyPress(panel, Qt.Key_W)
    QApplication.sendEvent(
        panel, QKeyEvent(QEvent.KeyRelease, Qt.Key_W, Qt.NoModifier, autorep=True)
    )
    rig.wait()
    assert rig.command.drive == 1


def test_the_mouse_alone_accepts_drives_and_stops(qtbot, rig, panel):
    rig.offer()
    rig.settle()
    settle(panel)
    qtbot.mouseClick(panel.banner.buttons.part("accept"), Qt.LeftButton)
    assert rig.of(r.Reply)[-1].answer == "accept"
    rig.lease()
    rig.settle()
    settle(panel)
    qtbot.mousePress(panel.body.part("down"), Qt.LeftButton)
    assert rig.command.drive == -1
    qtbot.mouseRelease(panel.body.part("down"), Qt.LeftButton)
    assert rig.command.drive == 0
    qtbot.mousePress(panel.body.part("camera"), Qt.LeftButton, pos=QPoint(100, 100))
    pull = QMouseEvent(
        QEvent.MouseMove, QPointF(140, 20), Qt.NoButton, Qt.LeftButton, Qt.NoModifier
    )
    QApplication.sendEvent(panel.body.part("camera"), pull)
    assert (rig.command.drive, rig.command.turn) == (1, -0.5)
    qtbot.mouseRelease(panel.body.part("camera"), Qt.LeftButton)
    assert rig.command.drive == 0
    qtbot.mousePress(panel.stop_button, Qt.LeftButton)
    assert rig.of(r.Stop)[-1].rover == "r1"
    qtbot.mouseRelease(panel.stop_button, Qt.LeftButton)
    assert panel.hasFocus()


def test_the_mouse_answers_with_the_point_that_it_was_over(qtbot, rig, panel):
    rig.seat.hear(replace(rig.seat.roster, robots=(CART,)))
    rig.ask("point", picture=packed(), goal=())
    rig.seat.hear(Fix(Pose(x_m=10.0, y_m=20.0)), "r1")
    rig.seat.hear(Backdrop(packed("PNG"), 12.0, 22.0, 4.0, 1.0, math.pi / 2), "r1")
    panel.refresh()
    QApplication.processEvents()
    metre_px = min(panel.body.part("map").width(), panel.body.part("map").height()) / 14
    spot = panel.body.part("map").rect().center() + QPoint(
        round(1.5 * metre_px), round(-5 * metre_px)
    )
    assert panel.body.part("map").grab().toImage().pixelColor(spot).getRgb()[:3] == (200, 30, 20)
    rig.settle()
    qtbot.mouseClick(panel.body.part("map"), Qt.LeftButton, pos=spot)
    rig.settle()
    settle(panel)
    qtbot.mouseClick(panel.body.part("confirm"), Qt.LeftButton)
    assert rig.responses[0].point == pytest.approx((11.5, 25.0), abs=0.1)


@pytest.mark.parametrize("key", [Qt.Key_Return, Qt.Key_Escape])
def test_a_note_takes_the_keyboard_but_for_the_stop_and_gives_it_back(qtbot, rig, panel, key):
    rig.lease()
    rig.settle()
    qtbot.keyClick(panel, Qt.Key_P)
    for letter in "wasd f":
        qtbot.keyClick(QApplication.focusWidget(), letter)
    qtbot.keyClick(QApplication.focusWidget(), key)
    assert [each.note for each in rig.of(r.Reply)] == ["wasd f"] * (key == Qt.Key_Return)
    assert bool(rig.of(r.Stop)) == (key == Qt.Key_Escape)
    assert panel.hasFocus() == (key == Qt.Key_Return)
    assert not any(command.drive for command in rig.of(r.Command))


def test_the_longest_question_fits(rig, panel):
    rig.seat.hear(replace(rig.seat.roster, robots=(CART,)))
    rig.offer(reason="<h1>long " * 55)
    ticket, choices = rig.board.tickets[0], tuple(f"{n} " + "W" * 198 for n in range(9))
    rig.seat.hear(asking(ticket.request, kind="choice", choices=choices, picture=packed()))
    rig.show(tickets=(replace(ticket, note="word " * 100),))
    panel.refresh()
    QApplication.processEvents()
    assert (panel.grab().width(), panel.grab().height()) == ROOM


def test_the_supervisor_picks_one_robot_of_a_hundred_and_stops_it(qtbot):
    rig = FleetRig()
    rig.report("cart_77", silent_s=30.0)
    panel = opened(qtbot, SupervisorPanel(rig.view))
    qtbot.mouseClick(panel.body.part("robots", "lines"), Qt.LeftButton, pos=QPoint(20, 8))
    assert len(panel.body.part("robots", "lines").state.lines) == 1
    settle(panel)
    qtbot.mouseClick(panel.body.part("stop"), Qt.LeftButton)
    assert [stop.rover for stop in rig.orders] == ["cart_77"]


def test_keys_work_the_distractors(qtbot, rig, panel):
    tasks = rig.console.distractors
    while not tasks.inbox.waiting:
        rig.wait(1)
    qtbot.keyClick(panel, Qt.Key_H if tasks.inbox.waiting[0].high else Qt.Key_L)
    qtbot.keyClick(panel, Qt.Key_2)
    assert (tasks.inbox.right, tasks.tank.running) == (1, [False, True, False])


def test_an_unknown_task_gets_the_camera_in_its_true_colours(rig, panel):
    rig.lease("docking", goal=())
    rig.console.on_frame(frame(rig.now_s, width=7, encoding="bgr8", pixel=b"\x10\x20\xc0"))
    panel.refresh()
    QApplication.processEvents()
    picture = panel.body.part("camera").grab().toImage()
    assert picture.pixelColor(picture.rect().center()).getRgb()[:3] == (192, 32, 16)
    assert not (panel.body.part("map") or panel.body.part("tool"))


def test_a_briefing_covers_the_work_as_plain_text_until_it_is_answered(qtbot, rig, panel):
    rig.seat.hear(r.Briefing(step=3, phase="break", text="<b>Rest</b>", can_continue=True))
    panel.refresh()
    assert panel.body.part("briefing").isVisible()
    assert not panel.body.part("camera")
    assert {label.textFormat() for label in panel.findChildren(QLabel)} == {Qt.PlainText}
    rig.settle()
    qtbot.keyClick(panel, Qt.Key_Return)
    assert [(reply.answer, reply.lease_id) for reply in rig.of(r.Reply)] == [("continue", 3)]


@pytest.mark.parametrize("task_type", ["navigation", "grasping", "sample_handling"])
@pytest.mark.parametrize("number", [0.0, 0.05, math.nan, -math.inf, 1e300])
def test_long_words_and_bad_numbers_neither_break_nor_stretch_the_panel(
    rig, panel, task_type, number
):
    rig.lease(task_type, reason="<h1>long " * 5000, goal=(number, number))
    tool = r.ToolState(
        task_type=task_type,
        reach_m=0.3,
        x=number,
        outline=(number,) * 7,
        wind_mps=(number, number),
        plume=(number,) * 3,
        contact_rad=(number,),
        captured=number,
    )
    for news in (Pose(), Pose(yaw_rad=number), r.Mobility(tilt_rad=number, slip=number)):
        rig.seat.hear(news, "r1")
    rig.console.site = r.SiteMap(size_m=number, png=b"not a picture")
    for done in (False, True):
        rig.seat.hear(replace(tool, done=done), "r1")
        panel.refresh()
        assert panel.grab().size().width() == ROOM[0]
    assert panel.minimumSizeHint().boundedTo(panel.size()) == panel.minimumSizeHint()


def test_the_supervisor_gives_every_order(qtbot):
    rig = OverviewRig()
    panel = opened(qtbot, SupervisorPanel(rig.view))
    qtbot.mouseClick(panel.banner.buttons.part("pause"), Qt.LeftButton)
    qtbot.mouseClick(panel.stop_button, Qt.LeftButton)
    rig.view.hear(replace(rig.view.board, paused=True))
    panel.body.part("request").setCurrentIndex(1)
    panel.body.part("operator").setCurrentIndex(2)
    settle(panel)
    assert panel.banner.buttons.part("resume").isVisible()
    qtbot.mouseClick(panel.banner.buttons.part("resume"), Qt.LeftButton)
    rig.report()
    settle(panel)
    qtbot.mouseClick(panel.banner.buttons.part("unpause"), Qt.LeftButton)
    qtbot.mouseClick(panel.body.part("reassign"), Qt.LeftButton)
    pause, stop, release, unpause, reassign = rig.orders
    assert (pause.action, stop.rover, release.stops) == ("pause", "", (stop,))
    assert (unpause.action, unpause.stamp_s) == ("unpause", 300.0)
    assert (reassign.action, reassign.request_id, reassign.operator) == ("reassign", "q", "sim_a")


def test_a_banner_of_three_lines_never_covers_the_cards(qtbot):
    rig = FleetRig()
    panel = opened(qtbot, SupervisorPanel(rig.view))
    stops = (r.Stop(owner="pat", rover=f"cart_{n}", reason="a strap " * 30) for n in (2, 3))
    rig.view.hear(r.Stops(stops=tuple(stops)))
    panel.refresh()
    assert 85 < panel.banner.geometry().bottom() < panel.body.y()


def test_qt_and_the_page_paint_every_kind_of_part(pytestconfig):
    script = (
        (pytestconfig.rootpath / "teleop_ui/web/static/paint.js")
        .read_text()
        .partition("const PAINTERS")[2]
    )
    kinds = {kind.__name__ for kind in get_args(Part)}
    assert set(re.findall(r"^  ([A-Z]\w+)[(:]", script, re.M)) == kinds
    assert {"Button", *(kind.__name__ for kind in PAINTERS)} == kinds


def test_a_new_mode_needs_no_change_in_the_console_or_the_panel(qtbot, rig, panel, monkeypatch):
    class Path(PointOnMap):
        points = ()

        def pick(self, x_m, y_m, pane):
            self.points = (*self.points, (x_m, y_m))

        @property
        def answer(self):
            return r.Reply(answer="answered", point=sum(self.points, ())) if self.points else None

    monkeypatch.setattr(registry, "MODES", (Path, *registry.MODES))
    rig.ask("point")
    for spot in (QPoint(50, 90), QPoint(150, 90)):
        rig.settle()
        settle(panel)
        qtbot.mouseClick(panel.body.part("map"), Qt.LeftButton, pos=spot)
    rig.tap("confirm")
    first_x, first_y, last_x, last_y = rig.responses[0].point
    assert first_x < last_x and first_y == last_y


def test_the_lobby_gives_the_seat_that_was_chosen(qtbot):
    lobby, chosen = Lobby(), []
    lobby.follow(r.Roster(operators=(r.Member(id="pat"), r.Member(id="kim"))), "")
    lobby.chosen.connect(chosen.append)
    lobby.refresh = lambda: None
    qtbot.keyClicks(opened(qtbot, lobby).body.part("seat"), "k")
    settle(lobby)
    qtbot.mouseClick(lobby.body.part("take"), Qt.LeftButton)
    assert chosen == ["kim"]


def test_an_alarm_is_raised_even_from_a_hidden_panel(qtbot):
    rig = OverviewRig()
    panel = SupervisorPanel(rig.view)
    qtbot.addWidget(panel)
    with qtbot.waitSignal(panel.banner.alarmed, timeout=30_000):
        rig.report(alarms=("/teleop also publishes cmd_vel",))


@pytest.mark.parametrize("number", [math.nan, math.inf, -1.0, 1e308])
def test_a_large_team_with_bad_numbers_still_fits(qtbot, number):
    rig = OverviewRig()
    view = rig.view
    many = tuple(r.Member(id=f"op_{n}", name="<i>" * 60) for n in range(60))
    view.hear(r.Roster(operators=view.roster.operators + many, rovers=tuple(map(str, range(50)))))
    odd = r.Candidate(operator="pat", estimate=number, uncertainty=number)
    view.hear(replace(view.decisions[12], candidates=(odd,), why="long " * 5000))
    view.hear(replace(view.outcomes[12], reward=number, score=number))
    rig.indicate(*(r.Indicator(name=f"own_{n}", value=number, age_s=number) for n in range(40)))
    panel = opened(qtbot, SupervisorPanel(view))
    assert (panel.grab().width(), panel.grab().height()) == ROOM


def contrast(one, other):
    """The ratio of WCAG 2."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    low, high = sorted(luminance(colour.getRgbF()) for colour in (one, other))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("name", THEMES)
def test_text_reads_in_each_theme(panel, name):
    theme = THEMES[name]
    for tone, colour in theme.tones.items():
        assert contrast(colour, theme.card) >= 4.5
        assert contrast(theme.text, theme.tint(tone)) >= 4.5
    panel.setPalette(theme.palette())
    assert panel.banner.grab().toImage().pixelColor(400, 4) == theme.card


@pytest.mark.parametrize("task_type", ["navigation", "grasping", "docking"])
def test_the_work_fills_the_window_without_side_tasks(qtbot, task_type):
    rig = ConsoleRig()
    panel = opened(qtbot, OperatorPanel(rig.console))
    rig.lease(task_type)
    panel.refresh()
    QApplication.processEvents()
    assert panel.body.part("camera").height() > 0.7 * ROOM[1]
