"""Whichever Gazebo is here, with its bridge and nothing else of the stack, driven over ROS."""

import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

from assist_bringup.runtime.display import start_xvfb
from assist_common import topics
from assist_common.mission.file import write_mission
from assist_common.standard import pose_of
from assist_sim.classic import classic_environment
from assist_sim.simulator import JETTY, prepare_simulator
from assist_sim.site import site_for

PATIENCE_S = 120
BRIDGES = {"jetty": "gz_bridge", "classic": "classic_bridge"}


def available_gazebo():
    if not (find_spec("rclpy") and find_spec("assist_msgs")):
        return None
    if find_spec("gazebo_msgs") and shutil.which("gzserver"):
        return "classic"
    return "jetty" if find_spec("gz") and shutil.which(JETTY) else None


class Driver:
    """Keeps the last message of each topic, and drives by the simulator's clock."""

    def __init__(self, node, executor, mission, processes):
        from support import wire

        self.site, self.processes = site_for(mission), processes
        self.rovers = [rover.id for rover in mission.simulated_rovers]
        self.bus = wire.RosBus(node)
        self.last, self.counts = {}, {}
        self._wire, self._executor, self._send = wire, executor, {}
        clock = topics.Topic("/clock", "rosgraph_msgs/msg/Clock", topics.Delivery.LOSSY)
        heard = [t.of(r) for r in self.rovers for t in (topics.TRUTH, topics.IMU, topics.CAMERA)]
        for topic in (clock, topics.SITE_MAP, *heard):
            wire.subscribe(node, topic, lambda message, name=topic.name: self._keep(name, message))
        for topic in (
            t.of(r) for r in self.rovers for t in (topics.WHEELS, topics.PLACE, topics.CONTROL)
        ):
            self._send[topic.name] = wire.publisher(node, topic)

    def _keep(self, name, message):
        self.last[name] = message
        self.counts[name] = self.counts.get(name, 0) + 1

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, "the simulator kept us waiting"
            assert all(p.poll() is None for p in self.processes), "Gazebo or its bridge ended"
            self._executor.spin_once(timeout_sec=0.05)

    def next(self, name):
        count = self.counts.get(name, 0)
        self.wait(lambda: self.counts.get(name, 0) > count)
        return self.last[name]

    def once(self, topic):
        """The next message of a topic that nobody was reading."""
        heard, bus = [], self.bus.branch()
        bus.subscribe(topic.raw, heard.append)
        self.wait(lambda: heard)
        bus.close()
        return heard[0]

    def pose(self, rover="rover_1"):
        return pose_of(self.next(f"{rover}/sim/truth"))

    def send(self, name, message):
        self._send[name](message)

    def drive(self, speed_mps, turn_radps, duration_s, rovers=("rover_1",)):
        """Returns the first rover's poses on the way."""
        twist = self._wire.blank(topics.WHEELS)
        twist.linear.x, twist.angular.z = float(speed_mps), float(turn_radps)
        poses = [self.pose(rovers[0])]
        while poses[-1].stamp_s < poses[0].stamp_s + duration_s - 0.01:
            for rover in rovers:
                self._send[f"{rover}/sim/wheels"](twist)
            poses.append(self.pose(rovers[0]))
        return poses

    def place(self, x, y, yaw_rad=0.0, rover="rover_1"):
        """Drop the rover there and let it settle."""
        message = self._wire.blank(topics.PLACE)
        message.position.x, message.position.y = float(x), float(y)
        message.orientation.z, message.orientation.w = math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)

        def arrived():
            self._send[f"{rover}/sim/place"](message)
            pose = self.drive(0, 0, 0.5, (rover,))[-1]
            return math.hypot(pose.x_m - x, pose.y_m - y) < 0.3

        self.wait(arrived)
        return self.drive(0, 0, 1.0, (rover,))[-1]


@contextmanager
def bare_simulator(mission, folder, *, speed, camera_hz):
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    gazebo = available_gazebo()
    simulator = prepare_simulator(mission, folder, gazebo=gazebo, speed=speed, camera_hz=camera_hz)
    write_mission(mission, folder / "mission.yaml")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    domain = 30 + port % 60
    environment = {
        **os.environ,
        **simulator.environment,
        "ROS_DOMAIN_ID": str(domain),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"test_{port}",
        "GAZEBO_MASTER_URI": f"http://127.0.0.1:{port}",
    }
    bridge = (sys.executable, "-m", "assist_bringup.node", BRIDGES[gazebo], "--ros-args")
    settings = ("-p", f"mission:={folder / 'mission.yaml'}", "-p", f"out:={folder}")
    with ExitStack() as stack:
        if gazebo == "classic":  # It draws its cameras on an X display.
            screen, display = start_xvfb(os.environ)
            stack.callback(_end, screen)
            environment |= {**classic_environment(), "DISPLAY": display}
        processes = []
        for command in (simulator.server, (*bridge, *settings)):
            processes.append(subprocess.Popen(command, env=environment, start_new_session=True))
            stack.callback(_end, processes[-1])
        context = rclpy.Context()
        rclpy.init(args=[], context=context, domain_id=domain)
        stack.callback(context.try_shutdown)
        node = rclpy.create_node("driver", context=context)
        stack.callback(node.destroy_node)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        stack.callback(executor.shutdown)
        yield Driver(node, executor, mission, processes)


def _end(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
