"""The task monitor against simulator truth, in Gazebo. Run with `./assist setup --exec python`.

The executive is cut off from the monitor's verdicts, so autonomy carries on unaided after an
alarm. A referee that shares no code with the detectors says how each subtask really ended:

- A drive succeeds if the true position comes within the goal's tolerance. It fails if the rover
  stays within 10 cm of one spot for 20 s, or has not arrived after 180 s.
- A grasp or a delivery succeeds if its score, worked out afresh by brute force, is 0.7 or more.
"""

import argparse
import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from assist_bringup.processes.runner import node_command
from assist_common import topics
from assist_common.mission.file import read_mission
from assist_common.pose import pose_of
from assist_common.records import Outcome, Verdict
from assist_common.ros import wire
from assist_common.subtasks import current_subtask
from assist_sim.simulator import prepare_simulator
from live_bench import rig

ROVER = "rover_1"
STILL_M, STILL_S, LIMIT_S = 0.1, 20.0, 180.0
MISSION = """
seed: {seed}
recoveries: 1
operators: [{{id: nobody}}]
goals:
  - tasks:
      - subtasks:
          - {{type: navigation}}
          - {{type: grasping}}
          - {{type: sample_handling}}
          - {{type: navigation, to: habitat}}
"""


def grasp_succeeds(tool):
    corners = np.array(tool.outline[::2]) + 1j * np.array(tool.outline[1::2])
    corners = (corners - complex(tool.x, tool.y)) * np.exp(-1j * tool.angle_rad)
    edges = np.roll(corners, -1) - corners
    points = corners[:, None] + edges[:, None] * np.linspace(0, 1, 4001)
    between = abs(points.imag) <= tool.jaw_width_m / 2
    if not between.any() or abs(points.real[between]).max() > tool.jaw_gap_m / 2:
        return False
    areas = (corners.conj() * edges).imag
    centre = np.average(corners + (edges - corners) / 3, weights=areas)
    quality = max(1 - (centre.imag / 0.05) ** 2, 0)
    for side in (-1, 1):
        reach = np.where(between, side * points.real, -1).max(axis=1)
        met = edges[reach > reach.max() - 1e-9]
        quality *= max(1 - (np.arcsin(abs(met.real) / abs(met)).min() / 0.5) ** 2, 0)
    return quality >= 0.7


def delivery_succeeds(tool):
    x, y, sigma_m = tool.plume
    grains = np.random.default_rng(0).normal((x, y), sigma_m, (1_000_000, 2))
    return np.mean(np.hypot(*grains.T) <= tool.funnel_radius_m) >= 0.7


class Referee:
    def __init__(self, ros):
        self.ros = ros
        self.truth = []
        wire.subscribe(ros.node, topics.TRUTH.of(ROVER), lambda o: self.truth.append(pose_of(o)))
        self.plans = ros.listen(topics.PLAN.of(ROVER))
        self.tools = ros.listen(topics.TOOL_STATE.of(ROVER))
        self.verdicts = ros.listen(topics.VERDICT.of(ROVER))
        self.rule = ros.publisher(topics.VERDICT.of("referee"))
        self.place = ros.publisher(topics.PLACE.of(ROVER))
        close = ros.publisher(topics.OUTCOMES)  # There is no selector to close a request.
        wire.subscribe(
            ros.node, topics.SCORES, lambda s: close(Outcome(request_id=s.request_id, final=True))
        )
        self.judged = ""

    def judge_next(self):
        """The subtask, whether it really failed, and the monitor's alarm, if any."""
        wait = self.ros.wait_until
        wait(
            lambda: self.plans and self.truth and current_subtask(self.plans[-1]).id != self.judged
        )
        subtask = current_subtask(self.plans[-1])
        self.judged = subtask.id
        if subtask.goal:
            del self.truth[:-1]
            self.anchor = self.truth[0]
            succeeded = wait(lambda: self._drive_ending(subtask), timeout_s=900) == "arrived"
        else:
            wait(lambda: self.tools and self.tools[-1].subtask_id == subtask.id)
            wait(lambda: self.tools[-1].done)
            check = grasp_succeeds if subtask.task_type == "grasping" else delivery_succeeds
            succeeded = check(self.tools[-1])
        deadline_s = self.truth[-1].stamp_s + 3
        wait(lambda: self._verdict(subtask) or self.truth[-1].stamp_s > deadline_s)
        verdict = self._verdict(subtask)
        if subtask.goal and not succeeded:
            self._carry_to(subtask.goal)
        self.rule(Verdict(subtask_id=subtask.id, attempt=subtask.attempt, status="done"))
        return subtask, not succeeded, verdict if verdict and verdict.status == "failed" else None

    def _verdict(self, subtask):
        return next((v for v in self.verdicts if v.subtask_id == subtask.id), None)

    def _drive_ending(self, subtask):
        now = self.truth[-1]
        if math.dist((now.x_m, now.y_m), subtask.goal) <= subtask.tolerance_m:
            return "arrived"
        if math.hypot(now.x_m - self.anchor.x_m, now.y_m - self.anchor.y_m) > STILL_M:
            self.anchor = now
        late = now.stamp_s - self.truth[0].stamp_s > LIMIT_S
        return "stuck" if late or now.stamp_s - self.anchor.stamp_s > STILL_S else None

    def _carry_to(self, goal):
        pose = wire.message_type(topics.PLACE.type_name)()
        pose.position.x, pose.position.y = goal
        while math.dist((self.truth[-1].x_m, self.truth[-1].y_m), goal) > 1:
            self.place(pose)
            count = len(self.truth) + 10
            self.ros.wait_until(lambda count=count: len(self.truth) > count)


def start_stack(ros, seed, speed):
    path = ros.mission_file(MISSION.format(seed=seed))
    simulator = prepare_simulator(
        read_mission(path), ros.out, gazebo="jetty", speed=speed, camera_hz=0
    )
    gazebo = {"GZ_PARTITION": f"detection_{ros.domain}", "GZ_IP": "127.0.0.1"}
    ros.start(simulator.server, env=gazebo | simulator.environment)
    ros.start_node("gz_bridge", path, env=gazebo, use_sim_time=True)
    for node in ("base", "control_router", "task_monitor"):
        ros.start_node(node, path, rover=ROVER, use_sim_time=True)
    mobility = ros.listen(topics.MOBILITY.of(ROVER))
    ros.wait_until(lambda: mobility, "the monitor")
    parameters = {"mission": str(path), "use_sim_time": True}
    command = node_command(Path(sys.executable), "executive", parameters)
    ros.start([*command, "-r", f"{ROVER}/verdict:=referee/verdict"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--subtasks", type=int, default=24, help="on each seed's site")
    parser.add_argument("--speed", type=float, default=8.0)
    args = parser.parse_args()
    counts = Counter()
    for seed in args.seeds:
        with rig() as ros:
            referee = Referee(ros)
            start_stack(ros, seed, args.speed)
            for _ in range(args.subtasks):
                subtask, failed, alarm = referee.judge_next()
                counts.update((kind, failed, bool(alarm)) for kind in (subtask.task_type, "all"))
                ending = "failed" if failed else "succeeded"
                said = alarm.reason if alarm else "no alarm"
                print(seed, subtask.id, subtask.task_type, ending, said, sep="; ", file=sys.stderr)
    for kind in ("navigation", "grasping", "sample_handling", "all"):
        caught, false = counts[kind, True, True], counts[kind, False, True]
        failures, successes = caught + counts[kind, True, False], false + counts[kind, False, False]
        print(
            f"{kind:16} detected {caught} of {failures} failures (target 95%); "
            f"false alarms in {false} of {successes} successes (target 2%)"
        )


if __name__ == "__main__":
    main()
