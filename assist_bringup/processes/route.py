"""How a process becomes a command, which is all that differs between the ways to run."""

import json
import os
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from assist_bringup.processes.process_list import Parameters, Process

NODE_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # A node's arrays are small, and idle BLAS threads spin.
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONIOENCODING": ":backslashreplace",
    "PYTHONSAFEPATH": "1",  # A module in the user's folder must not stand in for ours.
}


@dataclass(frozen=True)
class Route:
    command_of: Callable[[Process], Sequence[str]]  # For a node.
    environment: Mapping[str, str]
    stop: int = signal.SIGTERM  # What ends a program that is not a node.


def private_route(python: Path, environment: Mapping[str, str]) -> Route:
    return Route(lambda p: node_command(python, p.node, p.parameters, p.ros_name), environment)


def hub_route(variables: Mapping[str, str]) -> Route:
    """In this very Python, which may have been given a checkout's packages on its path alone."""
    path = [str(Path(__file__).resolve().parents[2]), os.environ.get("PYTHONPATH", "")]
    return Route(
        lambda p: [sys.executable, "-m", "assist_bringup.hub", json.dumps(p.parameters)],
        {**os.environ, **variables, "PYTHONPATH": os.pathsep.join(filter(None, path))},
    )


def node_command(python: Path, node: str, parameters: Parameters, name: str = "") -> list[str]:
    return [str(python), "-m", "assist_bringup.node", node, *ros_arguments(parameters, name)]


def ros_arguments(parameters: Parameters, name: str = "") -> list[str]:
    arguments = ["--ros-args", "--disable-external-lib-logs"]  # Those would grow without end.
    for key, value in parameters.items():  # ROS reads each value as YAML, of which JSON is a part.
        arguments += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    return [*arguments, "-r", f"__node:={name}"] if name else arguments
