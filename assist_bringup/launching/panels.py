"""The panels in rqt, as launch actions."""

from typing import Any

from launch_ros.actions import Node

from assist_bringup.launching.dds import dds_environment
from assist_bringup.processes.restarts import describe_exit
from assist_bringup.processes.tree import ProcessTree
from assist_bringup.runtime.display import has_display
from assist_common.errors import AssistError
from assist_common.resources import resource


def rqt(perspective: str, *, operator: str = "", **options: Any) -> Any:
    """rqt with config/`perspective`.perspective. `options` are those of a launch_ros Node."""
    path = resource("config", f"{perspective}.perspective")
    return Node(
        package="rqt_gui",
        executable="rqt_gui",
        exec_name=f"{perspective}_panel",
        # Without --force-discover, rqt trusts a list of plugins that may be older than ours.
        arguments=["--force-discover", "--perspective-file", str(path)],
        parameters=[{"operator": operator}] if operator else None,
        **options,
    )


def joining_actions(context: Any) -> list[Any]:
    """What operator.launch.py does. The tree ends the panel if the launch is killed."""
    if not has_display():
        raise AssistError("the panel needs a display; run it on a desktop, or through ssh -X")
    given, tree = context.launch_configurations, ProcessTree()

    def exited(event: Any, context: Any) -> None:
        tree.end()
        if event.returncode and not context.is_shutdown:
            raise AssistError(f"rqt {describe_exit(event.returncode)}")

    panel = rqt(
        given["panel"],
        operator=given["operator"],
        namespace=given["namespace"] or None,
        additional_env=dds_environment() | tree.mark(0),
        output="screen",
        on_exit=exited,
    )
    return [panel]
