"""Panels opened and closed while messages pour in, as rqt's users do."""

import os
import threading

import pytest

from assist_common import records as r
from assist_common import topics

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
pytest.importorskip("pytestqt", reason="needs pytest-qt")


@pytest.fixture
def flood(ros):
    from sensor_msgs.msg import Image

    image = Image(width=320, height=240, step=960, encoding="rgb8", data=bytes(230_400))
    news = [
        (topics.RUN_INFO, r.RunInfo()),
        (topics.ROSTER, r.Roster(operators=(r.Member(id="pat"),), rovers=("cart",))),
        (topics.BOARD, r.Board()),
        (topics.DECISIONS, r.Decision(id=1)),
        (topics.CAMERA.of("cart"), image),
    ]
    sends = [(ros.publisher(topic), record) for topic, record in news]
    done = threading.Event()

    def pour():
        while not done.wait(0.002):
            for send, record in sends:
                send(record)

    thread = threading.Thread(target=pour)
    thread.start()
    yield
    done.set()
    thread.join()


def open_and_close(ros, qtbot, name):
    """Returns the thread of each callback that reached the seat."""
    from rclpy.node import Node

    from teleop_ui.feeds.panels import OverviewFeed
    from teleop_ui.qt.executor import QtExecutor
    from teleop_ui.qt.station import Station
    from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel

    executor = QtExecutor(Node(name, context=ros.node.context))
    station = Station(executor.node, "pat")
    qtbot.waitUntil(lambda: station.panel is not None, timeout=60_000)
    topic_names = [subscription.topic_name for subscription in executor.node.subscriptions]
    assert not [topic for topic in topic_names if "indicators" in topic or "diagnostics" in topic]
    from assist_common.ros.bus import RosBus

    supervisor = SupervisorPanel(OverviewFeed(RosBus(executor.node)).overview)
    console, threads = station.panel.console, []
    console.seat.listeners.append(lambda *_: threads.append(threading.current_thread()))
    for widget in (station, supervisor):
        qtbot.addWidget(widget)
        widget.show()
    qtbot.waitUntil(
        lambda: bool(threads and console.video.frame and supervisor.overview.decisions),
        timeout=60_000,
    )
    station.shut_down()
    supervisor.shut_down()
    executor.close()
    heard = len(threads)
    station.close()
    supervisor.close()
    qtbot.wait(100)
    assert len(threads) == heard
    return threads


def test_callbacks_stay_on_the_widgets_thread_and_end_at_the_close(ros, flood, qtbot):
    for number in range(4):
        assert set(open_and_close(ros, qtbot, f"panel_{number}")) == {threading.main_thread()}
