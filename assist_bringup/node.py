"""Runs one of `NODES` as a process: `python -m assist_bringup.node NAME [ROS ARGUMENTS]`."""

import sys

from assist_bringup.processes.nodes import load_node
from assist_common.ros.node import run_node

# These hear each request and offer too. They let the selector and the console have the cores first.
_PAUSES_S = dict.fromkeys(("escalation", "mission_watch", "recorder", "site_memory"), 0.01)


def main(name: str) -> int:
    node = load_node(name)
    return run_node(name, node, _PAUSES_S.get(name, 0.0)) if isinstance(node, type) else int(node())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
