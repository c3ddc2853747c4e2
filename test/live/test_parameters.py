"""A node's parameters, through the services that `ros2 param` uses."""

from assist_common import topics
from assist_common.records import HelpRequest, Presence
from support.selector_bench import make_mission


def test_the_time_to_answer_changes_live_within_its_range(rig):
    from rcl_interfaces.srv import DescribeParameters, SetParameters
    from rclpy.parameter import Parameter

    from support import wire

    def call(kind, name, **request):
        client = rig.node.create_client(kind, f"/selector/{name}")
        rig.wait_until(client.service_is_ready, "the selector")
        answer = client.call_async(kind.Request(**request))
        rig.wait_until(answer.done, name)
        return answer.result()

    def accepts(name, value):
        wanted = [Parameter(name, value=value).to_parameter_msg()]
        return call(SetParameters, "set_parameters", parameters=wanted).results[0].successful

    rig.start_node("selector", make_mission(["a"], ["cart"]))
    outcomes = rig.listen(topics.OUTCOMES)
    (about,) = call(
        DescribeParameters, "describe_parameters", names=["offer_timeout_s"]
    ).descriptors
    assert about.description and about.floating_point_range[0].from_value == 0.1
    assert not any(accepts("offer_timeout_s", bad) for bad in (0.0, float("nan"), "soon"))
    assert not accepts("mission", "other.yaml")
    assert accepts("offer_timeout_s", 0.5)
    present, ask = rig.publisher(topics.PRESENCE), rig.publisher(topics.REQUESTS)
    wire.every(rig.node, 0.1, lambda: present(Presence(operator="a", available=True)))
    wire.every(rig.node, 0.5, lambda: ask(HelpRequest(id="1", rover="cart", task_type="dock")))
    decisions = rig.listen(topics.DECISIONS)
    rig.wait_until(lambda: outcomes and decisions, "the offer to lapse")
    assert outcomes[0].ending == "timeout" and outcomes[0].stamp_s - decisions[0].stamp_s < 4


def test_a_first_value_out_of_range_is_refused_by_name(rig):
    selector = rig.start_node("selector", make_mission(["a"], ["cart"]), recovery_limit_s=-1.0)
    assert rig.wait_for_exit(selector) == 2
    assert "recovery_limit_s: expected" in selector.output and "Traceback" not in selector.output
