"""The executor of every node, on real ROS."""

import time

import pytest

from assist_common import topics
from assist_common.records import Score


@pytest.fixture(params=[0.0, 0.002], ids=["at once", "after a pause"])
def running(rig, request):
    """A bus, and a function that runs its callbacks until a condition holds."""
    from rclpy.node import Node

    from assist_common.ros.bus import RosBus
    from assist_common.ros.executor import Executor

    executor = Executor(node := Node("lean", context=rig.node.context), request.param)
    (bus := RosBus(node)).every(0.01, lambda: None)

    def run_until(condition):
        until_s = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < until_s
            executor.run_next(0.1)

    yield bus, run_until
    executor.shutdown()
    node.destroy_node()


def test_messages_keep_their_order_and_what_a_callback_closes_or_cancels_is_not_run(running):
    bus, run_until = running
    send, doomed, heard = bus.publisher(topics.SCORES), bus.branch(), []

    def hear(score):
        doomed.close()
        heard.append(score.lease_id)

    bus.subscribe(topics.SCORES, hear)
    doomed.subscribe(topics.SCORES, pytest.fail)
    timers = [bus.every(0.001, lambda: [timer.cancel() for timer in timers])]
    timers.append(bus.every(0.001, pytest.fail))
    for number in range(50):
        send(Score(lease_id=number))
    time.sleep(0.1)
    run_until(lambda: len(heard) == 50)
    assert heard == [*range(50)]


def test_a_topic_that_never_runs_dry_does_not_starve_a_timer(running):
    bus, run_until = running
    send, ticks = bus.publisher(topics.SCORES), []
    bus.subscribe(topics.SCORES, send)
    send(Score())
    bus.every(0.01, lambda: ticks.append(None))
    run_until(lambda: len(ticks) > 3)


@pytest.mark.parametrize("caller", ["another node", "the same node"])
def test_parameters_are_served_also_by_a_node_that_has_clients(rig, running, caller):
    from rcl_interfaces.srv import GetParameters

    bus, run_until = running
    bus.node.declare_parameter("answer", 42)
    node = rig.node if caller == "another node" else bus.node
    client = node.create_client(GetParameters, "lean/get_parameters")
    run_until(client.service_is_ready)
    answer = client.call_async(GetParameters.Request(names=["answer"]))
    ticks = []
    bus.every(0.01, lambda: ticks.append(None))
    rig.wait_until(lambda: ticks.clear() or run_until(lambda: ticks) or answer.done())
    assert answer.result().values[0].integer_value == 42
