"""In Qt, input goes only where the person aimed it, while events come at random moments."""

import os
from random import Random

import pytest

from assist_common import records as r
from support.happenings import answer_as_selector, happen
from support.panel_rig import ConsoleRig, FleetRig

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.importorskip("PyQt5.QtWidgets", reason="needs PyQt5")
pytest.importorskip("pytestqt", reason="needs pytest-qt")

from PyQt5.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt5.QtGui import QKeyEvent, QMouseEvent
from PyQt5.QtWidgets import QApplication, QTabWidget

from support.qt_rig import look
from teleop_ui.qt.widgets import aim
from teleop_ui.qt.widgets.button import ButtonView
from teleop_ui.qt.widgets.operator_panel import OperatorPanel
from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel
from teleop_ui.qt.widgets.tabs import join_tabs


class Desk:
    """Both panels in one window, on the rig's clock."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.rig, self.fleet = qtbot, ConsoleRig(), FleetRig(robots=6)
        monkeypatch.setattr(aim, "monotonic", lambda: self.rig.steady_s)
        self.window = window = QTabWidget()
        self.panel, self.chief = OperatorPanel(self.rig.console), SupervisorPanel(self.fleet.view)
        window.addTab(self.panel, "Operator")
        window.addTab(self.chief, "Supervisor")
        join_tabs(window, self.chief, self.panel)
        qtbot.addWidget(window)
        window.resize(1366, 700)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        self.wait(1)

    def wait(self, seconds):
        look(self.window.currentWidget())
        self.rig.wait(seconds)

    def buttons(self):
        return [each for each in self.window.findChildren(ButtonView) if each.isVisible()]

    def stops(self):
        stops = (each for each in self.buttons() if "STOP" in each.text())
        return {each.text(): (each.mapTo(self.window, QPoint()), each.size()) for each in stops}

    def type(self, text):
        for letter in text:
            self.qtbot.keyClick(QApplication.focusWidget(), letter)


@pytest.fixture
def desk(qtbot, monkeypatch):
    return Desk(qtbot, monkeypatch)


@pytest.mark.parametrize("seed", range(2))
def test_a_click_reaches_only_the_button_and_the_request_that_it_was_aimed_at(desk, seed):
    rig, random, window, stops = desk.rig, Random(seed), desk.window, desk.stops()
    clicked, hits, watched = [], 0, set()
    for _ in range(60):
        if not rig.seat.ticket:
            rig.tap("cancel")
            rig.offer(lease_id=round(rig.steady_s * 100))
        desk.wait(random.choice([0.1, 1.0, 1.0]))
        others = [each for each in desk.buttons() if each.text() not in stops]
        wanted = [b for b in others if b.state.acts == "click" and b.state.action != "away"]
        target, seen = random.choice(wanted or others[:1]), rig.seat.ticket
        place = target.mapTo(window, QPoint(random.randrange(target.width()), target.height() // 2))
        under, clicked[:] = None, []
        for act, chance in ((desk.qtbot.mousePress, 0.6), (desk.qtbot.mouseRelease, 0.15)):
            if random.random() < chance:
                happen(rig, random)
            desk.wait(random.uniform(0.0, 0.5))
            for button in set(desk.buttons()) - watched:
                watched.add(button)
                button.clicked.connect(lambda _, button=button: clicked.append(button))
            under = under or window.childAt(place)
            if isinstance(under, ButtonView):
                act(under, Qt.LeftButton, pos=under.mapFrom(window, place))
        assert clicked in ([], [target])
        assert not rig.seat.answer or rig.seat.answer.lease_id == seen.lease_id
        assert desk.stops() == stops
        hits += len(clicked)
        answer_as_selector(rig)
    assert hits > 5


def test_typing_in_the_filter_stays_there_and_the_stops_stay_put_whatever_comes(desk):
    rig, random, stops = desk.rig, Random(1), desk.stops()
    desk.window.setCurrentWidget(desk.chief)
    desk.chief.body.part("filter").setFocus()
    for letter in "cart_1 nf":
        happen(rig, random)
        desk.panel.refresh()
        desk.wait(random.choice([0.1, 1.0]))
        desk.type([letter, Qt.Key_Return])
        assert (desk.stops(), len(stops)) == (stops, 2)
    desk.type([Qt.Key_Escape])
    assert (desk.chief.body.part("filter").text(), rig.of(r.Reply)) == ("cart_1 nf", [])
    assert [stop.rover for stop in desk.fleet.orders] == [""]


def test_a_click_on_a_row_picks_the_robot_that_was_seen_there(desk):
    random, chief, picked = Random(1), desk.chief, 0
    desk.window.setCurrentWidget(chief)
    rows = chief.body.part("robots", "lines")
    for _ in range(30):
        chief.body.part("filter").clear()
        desk.wait(1)
        seen = rows.state.lines[0].rover
        if random.random() < 0.6:
            desk.fleet.wait_for_help(f"cart_{random.randint(1, 6)}")
        desk.wait(random.uniform(0.0, 0.5))
        desk.qtbot.mouseClick(rows, Qt.LeftButton, pos=QPoint(20, 8))
        assert chief.body.part("filter").text() in ("", seen)
        picked += chief.body.part("filter").text().count(seen)
    assert 5 < picked < 30


@pytest.mark.parametrize("key", [Qt.Key_P, Qt.Key_O])
def test_no_letter_of_a_note_is_lost_or_taken_for_a_key(desk, key):
    rig, random, text = desk.rig, Random(2), "very soft floor, no traction"
    rig.lease()
    desk.wait(1)
    desk.type([key])
    for letter in text:
        happen(rig, random)
        desk.wait(random.choice([0.1, 1.0]))
        desk.type(letter)
    field = desk.panel.foot.part("note")
    assert (field.text(), field.isVisible()) == (text, True)
    assert rig.seat.available and not rig.of(r.Reply | r.Release)


@pytest.mark.parametrize("held", ["pull", "key on screen"])
def test_the_mouse_moves_nothing_after_a_stop_until_it_is_pressed_again(desk, held):
    def move(*place):
        event = QEvent.MouseMove, QPointF(*place), Qt.NoButton, Qt.LeftButton, Qt.NoModifier
        QApplication.sendEvent(widget, QMouseEvent(*event))

    desk.rig.lease()
    desk.wait(1)
    widget = desk.panel.body.part("camera" if held == "pull" else "up")
    desk.qtbot.mousePress(widget, Qt.LeftButton, pos=QPoint(10, 30))
    move(10, 5)
    assert desk.rig.command.drive > 0
    desk.type([Qt.Key_Escape])
    desk.wait(1)
    desk.type("r")
    move(10, -50)
    move(10, 4)
    assert (desk.rig.command.drive, desk.rig.console.stopped) == (0, False)


def test_w_drives_on_a_russian_layout(desk):
    desk.rig.lease()
    key = QKeyEvent(QEvent.KeyPress, ord("Ц"), Qt.NoModifier, 25, 0, 0, "ц")
    QApplication.sendEvent(desk.panel, key)
    assert desk.rig.command.drive == 1
