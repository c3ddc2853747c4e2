"""What service.launch.py does once its arguments are known."""

import os
from pathlib import Path
from typing import Any

from launch.logging import get_logger

from assist_bringup.launching.arguments import (
    ARGUMENTS,
    WEB_ARGUMENTS,
    full_namespace,
    read_arguments,
    read_endpoint,
)
from assist_bringup.launching.dds import dds_environment
from assist_bringup.launching.mars_site import gazebo_environment, system_gazebo
from assist_bringup.launching.runner import LaunchRunner
from assist_bringup.processes.process_list import Stage
from assist_bringup.processes.running import write_ros_env
from assist_bringup.runtime.display import start_xvfb
from assist_bringup.service.service import Service
from assist_common.errors import InputError
from assist_common.terminal import printable
from physio_bridge.sources.check import check_sources

# Each name with its default and its description. None means that it must be given.
SERVICE_ARGUMENTS: dict[str, tuple[str | None, str]] = {
    "mission": (None, "The mission file; SIGHUP reads it again."),
    "state": (None, "The folder to carry on from."),
    **WEB_ARGUMENTS,
    "bus": ("", "Let other gateways join over NATS, at HOST:PORT."),
    "only": ("", "Start only these parts or robots, separated by commas; empty for all."),
    "hang_limit": ARGUMENTS["hang_limit"],
    "namespace": ARGUMENTS["namespace"],
    "network": ARGUMENTS["network"],
}


def service_actions(context: Any) -> list[Any]:
    given, logger = context.launch_configurations, get_logger("assist")
    if not (given["mission"] and given["state"]):
        raise InputError("give both mission:=FILE and state:=DIR")
    shared = read_arguments({name: given[name] for name in ("hang_limit", "namespace", "network")})
    ros = dds_environment(given)
    namespace = full_namespace(given, shared.namespace)
    service = Service(
        Path(given["mission"]).expanduser(),
        Path(given["state"]).expanduser(),
        check_sources=check_sources,
        tell=lambda text: logger.info(printable(text)),
        web=read_endpoint(given),
        bus=given["bus"],
        only=given["only"].replace(",", " ").split(),
        gazebo=system_gazebo(),
    )
    runner = LaunchRunner(service.folder, namespace, given)
    gazebo = {}
    if service.mission.simulated_rovers:
        gazebo = gazebo_environment(needs_screen=True)
    if service.mission.simulated_rovers and system_gazebo() == "classic":
        gazebo["DISPLAY"] = start_xvfb({**os.environ, **runner.mark(Stage.SCREEN)}).display
    ros["ROS_DOMAIN_ID"] = os.environ.get("ROS_DOMAIN_ID") or "0"
    ros["RMW_IMPLEMENTATION"] = os.environ.get("RMW_IMPLEMENTATION", "")
    write_ros_env(service.folder, ros)
    reload = f"reload with: kill -HUP {os.getpid()}"
    logger.info(f"running into {service.folder} ({shared.reach}); {reload}")
    return runner.actions(service.prepare(gazebo, namespace), shared.hang_limit, service.poll)
