"""The task monitor against simulator truth, in Gazebo. Run with `./assist setup --exec python`.

The monitor's senses get white noise, on top of the drift of the position fix. The executive is cut
off from its verdicts, so autonomy carries on unaided after an alarm. A referee that shares no code
with the detectors says how each subtask really ended:

- A drive succeeds if the true position comes within the goal's tolerance. It fails if the rover
  stays within 10 cm of one spot for 20 s, or has not arrived after 180 s.
- A grasp or a delivery succeeds if its score, worked out afresh by brute force, is 0.7 or more.
- A pickup succeeds if the sample lies in the bin once the arm has stood still for 5 s.

With --pickups the rover drives and picks samples up, in place of the paper's tasks.
"""

import argparse
import math
import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import beta

from assist_bringup.processes.domain import domain_environment, private_domain
from assist_bringup.processes.lockstep_node import TICK_NS
from assist_bringup.processes.nodes import load_node
from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.bus.part import Host
from assist_common.mission.file import read_mission, write_mission
from assist_common.pose import Pose, pose_from
from assist_common.records import Outcome, ToolState, Verdict
from assist_common.standard import Imu
from assist_common.subtasks import current_subtask
from assist_sim.bridges.stepped import SteppedBridge
from assist_sim.simulator import prepare_simulator
from assist_tasks.mars_arm import BIN_M
from assist_tasks.registry import with_arms

ROVER = "rover_1"
STILL_M, STILL_S, LIMIT_S = 0.1, 20.0, 180.0
# Standard deviations, drawn afresh for each reading.
PLACE_M, ANGLE_RAD, CONTACT_RAD, OFFSET_M, CAPTURED = 0.02, 0.02, 0.02, 0.001, 0.01
TOOL_M, GAP_M = 0.001, 0.001
CUT_OFF = {
    "executive": {f"{ROVER}/verdict": "referee/verdict"},
    "task_monitor": {"assist/requests": "referee/requests", "assist/scores": "referee/scores"},
}
MISSION = """
seed: {seed}
recoveries: 1
operators: [{{id: nobody}}]
goals:
  - tasks:
      - subtasks:
          - {{type: navigation, difficulty: 3}}
          - {work}
          - {{type: navigation, to: habitat}}
"""
PAPER = ["{type: grasping}", "{type: sample_handling}"]
PICKUPS = [f"{{type: sample_pickup, difficulty: {level}}}" for level in (1, 2, 3)] * 2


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


class Rewired(MemoryBus):
    def __init__(self, network, node):
        self._renamed = CUT_OFF.get(node, {})
        super().__init__(network, node)

    def resolve(self, name):
        return super().resolve(self._renamed.get(name, name))


class Noisy(Rewired):
    def __init__(self, network, node, seed):
        super().__init__(network, node)
        self._noise = np.random.default_rng(seed).normal

    def subscribe(self, topic, hear, every_s=0):
        super().subscribe(topic, lambda record: hear(self._sensed(record)), every_s)

    def _sensed(self, record):
        match record:
            case Pose():
                place = (*self._noise((record.x_m, record.y_m), PLACE_M).tolist(), record.z_m)
                seen = pose_from(record.stamp_s, place, self._shaken(record.orientation))
                return replace(seen, speed_mps=record.speed_mps, turn_rps=record.turn_rps)
            case Imu():
                return replace(record, orientation=self._shaken(record.orientation))
            case ToolState():
                return replace(
                    record,
                    contact_rad=tuple(self._noise(record.contact_rad, CONTACT_RAD).tolist()),
                    grip_offset_m=self._noise(record.grip_offset_m, OFFSET_M),
                    captured=self._noise(record.captured, CAPTURED),
                    tool_pose=tuple(self._noise(record.tool_pose, TOOL_M).tolist()),
                    finger_gap_m=self._noise(record.finger_gap_m, GAP_M),
                )
        return record

    def _shaken(self, orientation):
        error = Rotation.from_rotvec(self._noise(0, ANGLE_RAD, 3))
        return tuple((error * Rotation.from_quat(orientation)).as_quat().tolist())


class Referee:
    """It also closes the requests, which are kept from the selector."""

    def __init__(self, bus):
        self.heard, self.verdicts = {}, {}
        for topic in (topics.PLAN, topics.TOOL_STATE):
            bus.subscribe(topic.of(ROVER), lambda r: self.heard.update({type(r).__name__: r}))
        bus.subscribe(topics.TRUTH.of(ROVER), lambda pose: setattr(self, "pose", pose))
        bus.subscribe(topics.VERDICT.of(ROVER), lambda v: self.verdicts.setdefault(v.subtask_id, v))
        self.rule = bus.publisher(topics.VERDICT.of("referee"))
        self.place = bus.publisher(topics.PLACE.of(ROVER))
        close, ended = bus.publisher(topics.OUTCOMES), Outcome(rover=ROVER, final=True)
        scores = replace(topics.SCORES, name="referee/scores")
        bus.subscribe(scores, lambda s: close(replace(ended, request_id=s.request_id)))

    def judge_next(self, tick):
        """The task, when it really failed or None, and the monitor's alarm or None."""
        subtask = current_subtask(self.heard["Plan"])
        watch = {"navigation": self._drive, "sample_pickup": self._pickup}
        failed_s = watch.get(subtask.task_type, self._tool_work)(subtask, tick)
        deadline_s = self.pose.stamp_s + 3
        while subtask.id not in self.verdicts and self.pose.stamp_s < deadline_s:
            tick()
        verdict = self.verdicts.get(subtask.id)
        if subtask.goal and failed_s is not None:
            self.place(Pose(x_m=subtask.goal[0], y_m=subtask.goal[1]))
            tick(10)
        self.rule(Verdict(subtask_id=subtask.id, attempt=subtask.attempt, status="done"))
        tick()
        return subtask, failed_s, verdict if verdict and verdict.status == "failed" else None

    def _drive(self, subtask, tick):
        """A stuck rover failed when it last came 10 cm."""
        start = anchor = self.pose
        while math.dist((self.pose.x_m, self.pose.y_m), subtask.goal) > subtask.tolerance_m:
            now = self.pose
            if math.hypot(now.x_m - anchor.x_m, now.y_m - anchor.y_m) > STILL_M:
                anchor = now
            if now.stamp_s - anchor.stamp_s > STILL_S or now.stamp_s - start.stamp_s > LIMIT_S:
                return anchor.stamp_s
            tick()
        return None

    def _pickup(self, subtask, tick):
        """It failed when the sample was last in the air, or else when the tool came lowest."""
        while not ((tool := self.heard["ToolState"]).subtask_id == subtask.id and tool.props):
            tick()
        start = anchor = lowest = tool
        aloft_s = 0.0
        while tool.stamp_s - anchor.stamp_s < 5 and tool.stamp_s - start.stamp_s < LIMIT_S:
            tick()
            tool = self.heard["ToolState"]
            if math.dist(tool.tool_pose[:3], anchor.tool_pose[:3]) > 0.01:
                anchor = tool
            if tool.tool_pose[2] < lowest.tool_pose[2] - 0.003:
                lowest = tool
            if tool.props[2] > start.props[2] + 0.03 and tool.gripping:
                aloft_s = tool.stamp_s
        beside = abs(np.subtract(tool.props[:3], BIN_M))
        return None if (beside < (0.12, 0.12, 0.07)).all() else max(aloft_s, lowest.stamp_s)

    def _tool_work(self, subtask, tick):
        deadline_s = self.pose.stamp_s + LIMIT_S
        while not ((tool := self.heard["ToolState"]).subtask_id == subtask.id and tool.done):
            if self.pose.stamp_s > deadline_s:
                return deadline_s
            tick()
        check = grasp_succeeds if subtask.task_type == "grasping" else delivery_succeeds
        return None if check(tool) else tool.stamp_s


def judge_site(seed, count, work):
    """In lockstep, so a seed gives the same rows on any machine."""
    with tempfile.TemporaryDirectory() as folder, private_domain() as domain:
        os.environ.update(domain_environment(domain), GZ_IP="127.0.0.1", GZ_PARTITION=f"d{domain}")
        path = Path(folder, "mission.yaml")
        path.write_text(MISSION.format(seed=seed, work="\n          - ".join(work)))
        write_mission(mission := with_arms(read_mission(path)), path)
        prepare_simulator(mission, path.parent, gazebo="jetty", speed=0, camera_hz=0, stepped=True)
        network, settings = Network(), {"mission": str(path), "out": folder}
        own = MemoryBus(network, "referee")
        bridge, referee = SteppedBridge(Host("gz_bridge", own, settings), own), Referee(own)
        for name in ("base", "control_router", "selector", "task_monitor", "executive"):
            bus = Noisy(network, name, seed) if name == "task_monitor" else Rewired(network, name)
            load_node(name)(Host(name, bus, settings))

        def tick(ticks=1):
            for _ in range(ticks):
                bridge.advance(network.now_ns + TICK_NS)
                network.run_until(network.now_ns + TICK_NS)

        tick(2)
        rows = []
        for _ in range(count):
            subtask, failed_s, alarm = referee.judge_next(tick)
            delay_s = alarm.stamp_s - failed_s if alarm and failed_s is not None else None
            said = alarm.reason if alarm else ""
            rows.append(
                (subtask.task_type, failed_s is not None, said, delay_s, subtask.difficulty)
            )
            print(seed, subtask.id, *rows[-1], sep="; ", file=sys.stderr)
        return rows


def report(kind, rows):
    counts = Counter((failed, bool(said)) for _, failed, said, *_ in rows)
    caught, missed = counts[True, True], counts[True, False]
    false, quiet = counts[False, True], counts[False, False]
    delays_s = np.percentile([row[3] for row in rows if row[3] is not None], [50, 95, 100])
    print(
        f"{kind}: detected {caught} of {caught + missed} failures "
        f"(over {beta.ppf(0.05, caught, missed + 1):.1%}; target 95%); "
        f"false alarms in {false} of {false + quiet} successes "
        f"(under {beta.ppf(0.95, false + 1, quiet):.1%}; target 2%); "
        f"seconds to detect, median, p95 and longest: {delays_s.round(1)}"
    )
    for level in sorted({row[4] for row in rows}) if kind != "navigation" else ():
        at_level = [row for row in rows if row[4] == level]
        reasons = Counter(row[2] for row in at_level if row[1] and kind == "sample_pickup")
        failed = sum(row[1] for row in at_level)
        print(f"  difficulty {level:g}: {failed} of {len(at_level)} failed", *reasons.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(101, 121)))
    parser.add_argument("--subtasks", type=int, default=52, help="on each seed's site")
    parser.add_argument("--pickups", action="store_true")
    args = parser.parse_args()
    jobs = [(seed, args.subtasks, PICKUPS if args.pickups else PAPER) for seed in args.seeds]
    with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
        rows = [row for site in pool.starmap(judge_site, jobs, 1) for row in site]
    for kind in dict.fromkeys(row[0] for row in rows):
        report(kind, [row for row in rows if row[0] == kind])
