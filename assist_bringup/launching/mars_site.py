"""What mars_site.launch.py does once its arguments are known."""

import os
import shutil
from dataclasses import replace
from typing import Any

from launch.actions import LogInfo

from assist_bringup.launching.arguments import full_namespace, read_arguments, read_endpoint
from assist_bringup.launching.dds import dds_environment
from assist_bringup.launching.runner import LaunchRunner
from assist_bringup.launching.rviz import check_rviz, rviz_processes
from assist_bringup.processes import loading, plan
from assist_bringup.processes.process_list import Life, Stage, once_listening, window
from assist_bringup.runtime.display import has_display, start_xvfb
from assist_common.errors import AssistError
from assist_common.terminal import printable
from assist_sim.classic import check_port, classic_environment
from assist_sim.ros_gz import check_installed
from assist_sim.simulator import Gazebo
from physio_bridge.sources.check import check_sources


def mission_actions(context: Any) -> list[Any]:
    configurations = context.launch_configurations
    given = read_arguments(configurations)
    dds_environment(configurations)  # Refuses before anything is written.
    web = read_endpoint(configurations)
    url = web.url() if web else ""
    windows = not (given.headless or web) and has_display()
    seated = windows or (web and (given.operator or not given.headless))
    seat = (given.operator or loading.USER.id) if seated else None
    changes = loading.Changes(
        recoveries=given.recoveries,
        rovers=given.rovers,
        policy=given.policy,
        seed=given.seed,
        record=given.record,
        seat=seat,
    )
    mission = loading.load_mission(given.mission, changes)
    loading.check_runnable(mission)
    notices = [*loading.mission_warnings(mission), *check_sources(mission)]
    if given.rviz:
        check_rviz(mission)
    on_screen = windows and bool(os.environ.get("DISPLAY"))
    needs_screen = bool(mission.simulated_rovers) and not on_screen and system_gazebo() == "classic"
    gazebo = gazebo_environment(needs_screen=needs_screen) if mission.simulated_rovers else {}
    namespace = full_namespace(configurations, given.namespace)
    out = plan.run_folder(given.out)
    processes = plan.prepare_run(
        mission,
        out,
        gazebo=system_gazebo(),
        speed=given.speed,
        console={"operator": seat} if seat and windows else None,
        web=web,
        gui=given.gui and on_screen,
        namespace=namespace,
    )
    runner = LaunchRunner(out, namespace, configurations)
    if needs_screen:
        gazebo["DISPLAY"] = start_xvfb({**os.environ, **runner.mark(Stage.SCREEN)}).display
    processes = [
        replace(p, environment={**gazebo, **p.environment}) if p.command else p for p in processes
    ]
    if windows:
        processes.append(window({}, name="supervisor", life=Life.OPTIONAL))
    if given.rviz:
        processes += rviz_processes(mission, out, namespace, processes)
    if web:
        processes = once_listening(processes, plan.invitation(out, url, seat))
    lines = [*notices, f"running into {out} ({given.reach})"]
    return [
        *(LogInfo(msg=printable(line)) for line in lines),
        *runner.actions(processes, given.hang_limit),
    ]


def system_gazebo() -> Gazebo:
    """Humble is the last release that has Gazebo Classic."""
    return "classic" if os.environ.get("ROS_DISTRO", "humble") == "humble" else "ros_gz"


def gazebo_environment(*, needs_screen: bool) -> dict[str, str]:
    """Raises if Gazebo could not start."""
    if system_gazebo() == "ros_gz":
        check_installed()
        return {}
    environment = classic_environment()
    check_port()
    if needs_screen and not shutil.which("Xvfb"):
        raise AssistError("Gazebo's camera needs Xvfb when headless; run: apt install xvfb")
    return environment
