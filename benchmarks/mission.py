"""A headless mission beside bare Gazebo: time to first movement, speed, and each process's cost."""

import argparse
import math
import os
import time

from gz.msgs import image_pb2, twist_pb2, world_stats_pb2
from gz.transport import Node as GzNode

from assist_bringup.processes.loading import Changes, load_mission
from assist_common import topics
from assist_common.ros.bus import RosBus
from assist_sim.simulator import CAMERA_HZ_HEADLESS, prepare_simulator
from live_bench import cpu_s, resident_mb, rig, wait


def bare_speed(rovers, seconds):
    """Of the same world with no node: the rovers drive in circles, and their frames are read."""
    mission = load_mission(None, Changes(rovers=rovers, seed=1))
    with rig() as ros:
        world = prepare_simulator(
            mission, ros.out, gazebo="jetty", speed=0, camera_hz=CAMERA_HZ_HEADLESS
        )
        ros.start(world.server)
        gz, times_s, frames = GzNode(), [], []

        def note(statistics):
            times_s.append(statistics.sim_time.sec + statistics.sim_time.nsec * 1e-9)

        gz.subscribe(world_stats_pb2.WorldStatistics, "/world/mars/stats", note)
        for rover in mission.rovers:
            gz.subscribe(image_pb2.Image, f"/{rover.id}/camera", lambda _: frames.append(None))
        wheels = [gz.advertise(f"/{rover.id}/wheels", twist_pb2.Twist) for rover in mission.rovers]
        ros.wait_until(lambda: len(frames) > 5 * rovers, "frames")
        for each in wheels:
            each.publish(twist_pb2.Twist(linear={"x": 0.1}, angular={"z": 0.5}))
        start_s = times_s[-1]
        wait(ros, seconds)
        for topic in gz.subscribed_topics():
            gz.unsubscribe(topic)
        return (times_s[-1] - start_s) / seconds


def run_speed(rovers, seconds, *options):
    with rig() as ros:
        poses = []
        odometry = topics.ODOM.of("rover_1")
        (listening := RosBus(ros.node)).subscribe(odometry, poses.append)
        started_s = time.monotonic()
        mission = ("--recoveries", 1000, "--seed", 1, "--rovers", rovers)
        run = ros.start_run("--headless", *mission, *options)
        ros.wait_until(lambda: poses and math.hypot(poses[-1].x_m, poses[-1].y_m) > 0.7, "motion")
        moving_s, mission_s, pids = time.monotonic(), poses[-1].stamp_s, run.pids()
        before_s = {name: cpu_s(pid) for name, pid in pids.items()}
        listening.close()  # Listening would take its share of the cores.
        wait(ros, seconds)
        poses.clear()
        listening.subscribe(odometry, poses.append)
        ros.wait_until(lambda: poses, "a pose")
        seconds = time.monotonic() - moving_s
        speed = (poses[-1].stamp_s - mission_s) / seconds
        print(f"  {' '.join(options) or 'in lockstep'}: moving after {moving_s - started_s:.1f} s")
        for name, pid in pids.items():
            share = (cpu_s(pid) - before_s[name]) / seconds
            print(f"    {name:26} {resident_mb(pid):5.0f} MB {share:5.0%} of a core")
        return speed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--rovers", type=int, nargs="+", default=[1, 3])
    args = parser.parse_args()
    os.environ.update(GZ_PARTITION=f"bare_{os.getpid()}", GZ_IP="127.0.0.1")
    for count in args.rovers:
        print(f"{count} rover(s)")
        bare, stepped = bare_speed(count, args.seconds), run_speed(count, args.seconds)
        free = run_speed(count, 5, "--free-running")
        print(f"  times real time: bare {bare:.2f}, in lockstep {stepped:.2f}, free {free:.2f}")
        print(f"  in lockstep, {stepped / bare:.2f} of bare Gazebo (target 0.7)")
