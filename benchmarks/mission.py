"""A headless mission beside bare Gazebo: time to first movement, speed, and each process's cost.

The mission has the paper's tasks, which need no arm, unless `--default` is given.
"""

import argparse
import math
import os
import time
from dataclasses import replace

from gz.msgs import image_pb2, twist_pb2, world_stats_pb2
from gz.transport import Node as GzNode

from assist_bringup.processes.loading import Changes, load_mission
from assist_common import topics
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.ros.bus import RosBus
from assist_sim.simulator import CAMERA_HZ_HEADLESS, prepare_simulator
from assist_tasks.registry import task_for
from live_bench import cpu_s, resident_mb, rig, wait


def without_arm(mission):
    def plain(task):
        kept = (each for each in task.subtasks if not task_for(each.type).has_props)
        return replace(task, subtasks=tuple(kept))

    goals = (
        replace(goal, tasks=tuple(plain(task) for task in goal.tasks)) for goal in mission.goals
    )
    return replace(mission, goals=tuple(goals))


def bare_speed(given, rovers, seconds):
    """Of the same world with no node: the rovers drive in circles, and their frames are read."""
    with rig() as ros:
        mission = load_mission(ros.mission_file(given), Changes(rovers=rovers, seed=1))
        world = prepare_simulator(
            mission, ros.out, gazebo="jetty", speed=0, camera_hz=CAMERA_HZ_HEADLESS
        )
        server = ros.start(world.server).process.pid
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
        start_s, before_s = times_s[-1], cpu_s(server)
        wait(ros, seconds)
        for topic in gz.subscribed_topics():
            gz.unsubscribe(topic)
        print("  bare")
        show_cost("Gazebo", server, before_s, seconds, times_s[-1] - start_s)
        return (times_s[-1] - start_s) / seconds


def run_speed(given, rovers, seconds, *options):
    with rig() as ros:
        poses = []
        odometry = topics.ODOM.of("rover_1")
        (listening := RosBus(ros.node)).subscribe(odometry, poses.append)
        started_s = time.monotonic()
        changes = ("--recoveries", 1000, "--seed", 1, "--rovers", rovers)
        run = ros.start_run("--headless", *changes, *options, mission=given)
        ros.wait_until(lambda: poses and math.hypot(poses[-1].x_m, poses[-1].y_m) > 0.7, "motion")
        moving_s, start_s, pids = time.monotonic(), poses[-1].stamp_s, run.pids()
        before_s = {name: cpu_s(pid) for name, pid in pids.items()}
        listening.close()  # Listening would take its share of the cores.
        wait(ros, seconds)
        poses.clear()
        listening.subscribe(odometry, poses.append)
        ros.wait_until(lambda: poses, "a pose")
        seconds, mission_s = time.monotonic() - moving_s, poses[-1].stamp_s - start_s
        print(f"  {' '.join(options) or 'in lockstep'}: moving after {moving_s - started_s:.1f} s")
        for name, pid in pids.items():
            show_cost(name, pid, before_s[name], seconds, mission_s)
        return mission_s / seconds


def show_cost(name, pid, before_s, seconds, mission_s):
    used_s = cpu_s(pid) - before_s
    costs = (
        f"{used_s / seconds:5.0%} of a core, {1e3 * used_s / mission_s:5.1f} ms a mission second"
    )
    print(f"    {name:26} {resident_mb(pid):5.0f} MB {costs}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--rovers", type=int, nargs="+", default=[1])
    parser.add_argument("--default", action="store_true", help="the default mission, as it is")
    parser.add_argument("--free-running", action="store_true", help="time that too, for 5 s")
    args = parser.parse_args()
    os.environ.update(GZ_PARTITION=f"bare_{os.getpid()}", GZ_IP="127.0.0.1")
    mission = read_mission(default_mission_path())
    mission = mission if args.default else without_arm(mission)
    for count in args.rovers:
        print(f"{count} rover(s)")
        bare, stepped = (speed(mission, count, args.seconds) for speed in (bare_speed, run_speed))
        if args.free_running:
            print(f"  free: {run_speed(mission, count, 5, '--free-running'):.2f} times real time")
        print(f"  times real time: bare {bare:.2f}, in lockstep {stepped:.2f}")
        print(f"  in lockstep, {stepped / bare:.2f} of bare Gazebo (target 0.75)")
