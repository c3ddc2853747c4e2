"""Does a Mars rover need people less as its laps go by? In Gazebo, with simulated operators.

./assist setup --exec python benchmarks/learning.py --seed 1 --json --plot learning.png

On each site a rover with a scanner makes the default mission's two drives, for ten laps, once in
each arm. All the real nodes run, in lockstep.

none         no learning
scripted     before it asks, the rover twice backs up, turns, and tries again
memory       the site memory
apprentice   an apprentice that has learned from the people of the other sites' `none` arm
both         the last two together, which is the product

The rows are of laps 8 to 10. `drive_s` includes the time that a rover waited and was helped.
"""

import argparse
import json
import math
import multiprocessing
import os
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from assist_bringup.processes.domain import domain_environment, private_domain
from assist_common import topics
from assist_common.link.readings import SCAN
from assist_common.mission.apprentice import APPRENTICE
from assist_common.paths import stance_of
from assist_common.records import Command
from assist_learning.apprentice.policy import write_apprentice
from assist_learning.apprentice.scene import scene_of
from assist_learning.apprentice.training import Recovery, train
from assist_tasks.chassis import CHASSIS
from assist_tasks.navigation import task
from assist_tasks.navigation.autonomy import Autopilot
from delay import NODES, ROVER, SITES_A_SEED, World
from support.memory_rig import MemoryRig
from support.selector_bench import make_mission

ARMS = ("none", "scripted", "memory", "apprentice", "both")
LAPS, LATE, DRIVES = 10, slice(7, 10), 2
MOST_S = 6000.0
SCRIPT = ((2.0, -1, 0), (1.3, 0, 1), (2.5, 1, 0))  # Seconds, drive and turn.
STALL_S, STALL_M, TRIES = 2.0, 0.3, 2  # It notices before the task monitor does.


class Scripted(Autopilot):
    """Autonomy with a recovery behaviour, as Nav2 has."""

    def __init__(self, *given):
        super().__init__(*given)
        self._tries, self._began_s, self._pushing = 0, -math.inf, None

    def step(self, pose, tool, elapsed_s):
        into_s, place = elapsed_s - self._began_s, stance_of(pose).place
        for duration_s, drive, turn in SCRIPT:
            if (into_s := into_s - duration_s) < 0:
                self._follower = None  # It plans again from where this ends.
                return Command(drive=drive, turn=turn * (-1) ** self._tries)
        command = super().step(pose, tool, elapsed_s)
        if command.drive < 0.5 or not self._pushing or abs(place - self._pushing[1]) > STALL_M:
            self._pushing = elapsed_s, place
        elif elapsed_s - self._pushing[0] > STALL_S and self._tries < TRIES:
            self._tries, self._began_s, self._pushing = self._tries + 1, elapsed_s, None
        return command


def mission_of(site, arm, model):
    drives = [{"type": "navigation"}, {"type": "navigation", "to": "habitat"}]
    return make_mission(
        [{"id": "sim", "simulated": {"variation": 0}}],
        [{"id": ROVER, "external": False, "scanner": True}],
        seed=site,
        recoveries=10**6,
        memory=arm in ("memory", "both"),
        apprentice={"model": str(model)} if arm in ("apprentice", "both") else None,
        goals=[{"tasks": [{"subtasks": drives}]}],
    )


class Laps:
    """What each lap cost, and what people did."""

    def __init__(self, bus):
        self.rows = np.zeros((LAPS + 1, 3))  # Requests to people, human seconds, and all seconds.
        self.plan, self.recoveries = None, []
        self._poses, self._scans, self._asked, self._people = [], [], {}, set()
        bus.subscribe(topics.PLAN.of(ROVER), lambda plan: setattr(self, "plan", plan))
        bus.subscribe(topics.ODOM.of(ROVER), self._hear_pose)
        bus.subscribe(SCAN.of(ROVER), lambda scan: setattr(self, "_scans", [scan]))
        bus.subscribe(topics.REQUESTS, self._hear_request)
        bus.subscribe(topics.OUTCOMES, self._hear_outcome)

    @property
    def over(self):
        return bool(self.plan and (self.plan.lap > LAPS or self.plan.fault))

    def _hear_pose(self, pose):
        if self.plan and self._poses:
            self.rows[self.plan.lap - 1, 2] += pose.stamp_s - self._poses[-1].stamp_s
        self._poses.append(pose)

    def _hear_request(self, request):
        self._asked.setdefault(
            request.id, (request, self._scans[0], len(self._poses), self.plan.lap)
        )

    def _hear_outcome(self, outcome):
        request, scan, first, lap = self._asked[outcome.request_id]
        if outcome.operator in ("", APPRENTICE) or outcome.id in self._people:
            return
        self.rows[lap - 1, :2] += (
            request.id not in self._people,
            outcome.duration_s - outcome.free_s,
        )
        self._people |= {request.id, outcome.id}
        if outcome.score >= 0.8:
            here, *way = map(stance_of, self._poses[first::5])
            scene = scene_of(scan.points, here, complex(*request.goal), CHASSIS.radius_m)
            places = np.array([0, *(here.inward(each.place) for each in way)]) / CHASSIS.radius_m
            self.recoveries.append(Recovery(request.id, scene, places))


def drive_laps(site, arm, model):
    if arm == "scripted":
        task.Autopilot = Scripted
    with tempfile.TemporaryDirectory() as folder, private_domain() as domain:
        os.environ.update(domain_environment(domain), GZ_IP="127.0.0.1", GZ_PARTITION=f"d{domain}")
        world, mission = World(site, Path(folder)), mission_of(site, arm, model)
        (rig := MemoryRig(Path(folder))).network = world.network
        laps = Laps(world.bus)
        more = {"executive": True, "site_memory": mission.memory, "apprentice": mission.apprentice}
        for name in (*NODES, *filter(more.get, more)):
            rig.start_node(name, mission)
        world.run(MOST_S, lambda: laps.over)
    finished = laps.plan.lap > LAPS
    return {
        "laps": laps.rows[:LAPS] / DRIVES,
        "finished": finished,
        "fault": laps.plan.fault,
    }, laps.recoveries


def in_a_process(*given):
    """Gazebo runs one world in a process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(drive_laps, *given).result()


def run_arms(sites, arms, jobs, folder):
    runs = defaultdict(list)
    with ThreadPoolExecutor(jobs) as pool:
        first = list(pool.map(lambda site: in_a_process(site, "none", None), sites))
        runs["none"] = [run for run, _ in first]
        for number, site in enumerate(sites):
            taught = [each for n, (_, given) in enumerate(first) if n != number for each in given]
            if {"apprentice", "both"} & {*arms}:
                (folder / str(site)).mkdir()
                write_apprentice(train(taught), folder / str(site))
        cases = [(site, arm, folder / str(site)) for arm in arms if arm != "none" for site in sites]
        for (_, arm, _), (run, _) in zip(
            cases, pool.map(lambda case: in_a_process(*case), cases), strict=True
        ):
            runs[arm].append(run)
    return runs


def row_of(arm, runs, whole):
    """Of the sites on which every arm finished its laps."""
    late = np.mean([run["laps"][LATE] for run, ok in zip(runs, whole, strict=True) if ok], (0, 1))
    return {
        "arm": arm,
        **dict(
            zip(("requests_per_drive", "human_s", "drive_s"), late.round(3).tolist(), strict=True)
        ),
        "drives": sum(whole) * DRIVES * len(range(LAPS)[LATE]),
        "overturned": sum("overturned" in run["fault"] for run in runs),
        "unfinished": sum(not run["finished"] for run in runs),
        "simulated": True,
    }


def plot(runs, whole, file):
    from matplotlib.figure import Figure
    from scipy.stats import sem, t

    axes = (figure := Figure((7, 4), layout="constrained")).subplots()
    for arm, own in runs.items():
        human_s = np.array([run["laps"][:, 1] for run in own])[whole]
        mean, half = human_s.mean(axis=0), t.ppf(0.975, len(human_s) - 1) * sem(human_s)
        axes.plot(range(1, LAPS + 1), mean, label=arm)
        axes.fill_between(range(1, LAPS + 1), mean - half, mean + half, alpha=0.1)
    axes.set(xlabel="Lap", ylabel="Human seconds a drive", ylim=(0, None))
    axes.set_title("Simulated operators in Gazebo, with 95% intervals over sites", size=10)
    axes.legend()
    figure.savefig(file, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1, help="seed 0 was used for tuning")
    parser.add_argument("--sites", type=int, default=6)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--plot", type=Path, help="a picture to write")
    options = parser.parse_args()
    sites = range(options.seed * SITES_A_SEED, options.seed * SITES_A_SEED + options.sites)
    with tempfile.TemporaryDirectory() as folder:
        runs = run_arms(sites, options.arms, options.jobs, Path(folder))
    whole = [all(run["finished"] for run in each) for each in zip(*runs.values(), strict=True)]
    rows = [row_of(arm, own, whole) for arm, own in runs.items()]
    if options.plot:
        plot(runs, whole, options.plot)
    print(json.dumps(rows, indent=1) if options.json else "\n".join(map(str, rows)))


if __name__ == "__main__":
    main()
