"""What `rviz:=true` adds to a launch."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from assist_bringup.processes.process_list import Life, Process
from assist_bringup.runtime.display import has_display
from assist_common.errors import AssistError, InputError
from assist_common.mission.model import Mission
from assist_sim.world.templates import render


def check_rviz(mission: Mission) -> None:
    if not mission.simulated_rovers:
        raise InputError("rviz: it shows the Mars site, and this mission has no simulated rover")
    if not has_display():
        raise AssistError("rviz: it needs a display; run it on a desktop, or through ssh -X")
    if not shutil.which("rviz2"):
        raise AssistError("rviz2 is missing; run: apt install ros-$ROS_DISTRO-rviz2")


def rviz_processes(
    mission: Mission, out: Path, namespace: str, others: Sequence[Process]
) -> list[Process]:
    """RViz, whose configuration is written to `out`, and the node of its markers."""
    view = out / "mars_site.rviz"
    rovers = [rover.id for rover in mission.simulated_rovers]
    view.write_text(render("config/mars_site.rviz.jinja", rovers=rovers), encoding="utf-8")
    options = ("--ros-args", "-r", f"__ns:={namespace}", "-p", "use_sim_time:=true")
    command = ("rviz2", "-d", str(view), *options)
    transforms = next(process for process in others if process.node == "transforms")
    return [
        replace(transforms, name="markers", node="markers"),
        Process(name="rviz", part="rover", command=command, life=Life.OPTIONAL),
    ]
