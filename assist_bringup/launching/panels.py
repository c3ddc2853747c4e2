"""What operator.launch.py does once its arguments are known."""

from typing import Any

from assist_bringup.launching.arguments import read_arguments
from assist_bringup.launching.runner import LaunchRunner
from assist_bringup.processes.process_list import window
from assist_bringup.runtime.display import has_display
from assist_common.errors import AssistError


def joining_actions(context: Any) -> list[Any]:
    if not has_display():
        raise AssistError("the panel needs a display; run it on a desktop, or through ssh -X")
    given = context.launch_configurations
    limit_s = read_arguments({"hang_limit": given["hang_limit"]}).hang_limit
    panel = window({"operator": given["operator"]}, name=given["panel"])
    return LaunchRunner(None, given["namespace"], given).actions([panel], limit_s)
