"""Runs one of `NODES` as a process: `python -m assist_bringup.node NAME [ROS ARGUMENTS]`."""

import sys

from assist_bringup.processes.nodes import load_node
from assist_common.ros.node import run_node


def main(name: str) -> int:
    node = load_node(name)
    return run_node(name, node) if isinstance(node, type) else int(node())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
