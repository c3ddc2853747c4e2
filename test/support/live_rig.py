"""Start runs and nodes on a private ROS domain, and join them from the test's own process."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from assist_bringup.processes.route import NODE_ENVIRONMENT, node_command
from assist_bringup.processes.running import FOLDER_VARIABLE
from assist_bringup.processes.tree import ProcessTree, marked_processes
from assist_common.mission.file import write_mission
from assist_common.mission.model import Mission

PATIENCE_S = 120.0


@dataclass
class Started:
    """A node or an `assist` command. Its standard output and error both go to `log`."""

    process: subprocess.Popen
    log: Path
    out: Path

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def pids(self):
        """A run's current processes by name; none before it starts or after it ends."""
        try:
            return json.loads((self.out / "pids.json").read_text())
        except FileNotFoundError:
            return {}

    def descendants(self):
        """Every living process that a run started, however deep."""
        return [pid for pid, env in marked_processes() if env.get(FOLDER_VARIABLE) == str(self.out)]


def _with_support():
    """The tests' own programs import `support`."""
    return os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), str(Path(__file__).parents[1])]))


class Rig:
    """The test's node hears messages only while `wait_until` or `wait_for_exit` runs.

    The test's environment must already be on `domain`.
    """

    def __init__(self, folder, domain):
        self.folder = folder
        self.out = folder / "out"
        self.domain = domain
        self.environment = {**os.environ, **NODE_ENVIRONMENT, "PYTHONPATH": _with_support()}
        self._tree = ProcessTree()
        self._started = []
        self._executor = self._node = None

    def start(self, command, *, out=None, env=None):
        """Any command, on the rig's domain. It ends with the test."""
        log = self.folder / f"process_{len(self._started)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                list(map(str, command)),
                env=self.environment | (env or {}) | self._tree.mark(0),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._started.append(Started(process, log, out or self.out))
        return self._started[-1]

    def assist(self, *arguments, out=None, env=None):
        return self.start([sys.executable, "-m", "assist_bringup", *arguments], out=out, env=env)

    def start_run(self, *arguments, mission=None, out=None, env=None):
        """`assist run` on the rig's domain. Give "--headless", or a DISPLAY in `env`."""
        out = out or self.out
        file = [self.mission_file(mission)] if mission else []
        options = ["--out", out, "--domain", self.domain]
        return self.assist("run", *file, *options, *arguments, out=out, env=env)

    def start_node(self, node, mission=None, *, env=None, **parameters):
        """One node, by its name in `NODES`, on the wall clock unless `use_sim_time` is given."""
        self.out.mkdir(exist_ok=True)
        parameters = {"out": str(self.out), **parameters}
        if mission:
            parameters["mission"] = str(self.mission_file(mission))
        return self.start(node_command(Path(sys.executable), node, parameters), env=env)

    def mission_file(self, mission):
        """From a Mission, from YAML text, or the path itself."""
        if isinstance(mission, Path):
            return mission
        path = self.folder / f"mission_{len(self._started)}.yaml"
        write_mission(mission, path) if isinstance(mission, Mission) else path.write_text(mission)
        return path

    @property
    def node(self):
        if self._node is None:
            import rclpy
            from rclpy.executors import SingleThreadedExecutor

            context = rclpy.Context()
            context.init(domain_id=self.domain, initialize_logging=False)
            self._node = rclpy.create_node("test", context=context)
            self._executor = SingleThreadedExecutor(context=context)
            self._executor.add_node(self._node)
        return self._node

    def add_node(self, name):
        """Another in the test's process, which runs whenever `node` does."""
        import rclpy

        node = rclpy.create_node(name, context=self.node.context)
        self._executor.add_node(node)
        return node

    @property
    def bus(self):
        from assist_common.ros.bus import RosBus

        return RosBus(self.node)

    def listen(self, topic):
        """A list that gains the topic's records or standard messages."""
        from support import wire

        heard = []
        wire.subscribe(self.node, topic, heard.append)
        return heard

    def publisher(self, topic):
        from support import wire

        return wire.publisher(self.node, topic)

    def wait_until(self, condition, what="the condition", timeout_s=PATIENCE_S):
        """Returns the condition's first true value."""
        deadline = time.monotonic() + timeout_s
        while not (value := condition()):
            if time.monotonic() > deadline:
                pytest.fail(f"waited {timeout_s:g} s for {what}\n{self.logs()}")
            self._executor.spin_once(timeout_sec=0.02) if self._executor else time.sleep(0.05)
        return value

    def wait_for_exit(self, started, timeout_s=PATIENCE_S):
        self.wait_until(lambda: started.process.poll() is not None, "the exit", timeout_s)
        return started.process.returncode

    def logs(self):
        texts = {p: p.read_text(errors="replace") for p in sorted(self.folder.rglob("*.log"))}
        return "\n".join(f"--- {path}\n{text[-1500:]}" for path, text in texts.items() if text)

    def close(self):
        self._tree.end()
        for started in self._started:
            started.process.wait()
        if self._node:
            nodes = self._executor.get_nodes()
            self._executor.shutdown()
            for node in nodes:
                node.destroy_node()
            self._node.context.try_shutdown()
