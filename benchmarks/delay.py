"""Driving against drawing a path, over ever longer links, in Gazebo. The operators are simulated.

./assist setup --exec python benchmarks/delay.py --seed 1 --json --plot delay.png

Each seed has sites of its own. On each, autonomy drives a study's routes. A route on which it gets
stuck is driven again for every mode and round trip, and a simulated operator of average skill is
asked to help. All the real nodes run, in lockstep, so a seed gives the same rows on any machine.

success      the share of the requests that ended with the rover in its goal's ring
downtime_s   the mean time from the request to its end, whether it succeeded or not
operator_s   the mean time for which the operator was tied up, as the selector charges it
excess       in the rows of mode `selector`, which delay_selector.py explains
"""

import argparse
import json
import math
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_bringup.processes.domain import domain_environment, private_domain
from assist_bringup.processes.lockstep_node import TICK_NS
from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.bus.part import Host
from assist_common.mission.file import write_mission
from assist_common.pose import Pose
from assist_common.records import AUTONOMY, Plan, Subtask
from assist_sim.bridges.stepped import SteppedBridge
from assist_sim.simulator import prepare_simulator
from assist_sim.site import site_for
from assist_tasks.registry import task_for
from delay_selector import chosen_drives, with_excess
from support.attempts import drive_s
from support.memory_rig import MemoryRig
from support.selector_bench import make_mission

ROVER = "rover_1"
MODES, ROUND_TRIPS_S = ("drive", "path"), (0.0, 0.5, 1.3, 2.6, 5.0)
NODES = ("base", "control_router", "selector", "task_monitor", "simulated_operators")
SITES_A_SEED = 1000
MOST_ROUTES = 40
AUTONOMY_S, HELP_S = 90.0, 1000.0  # The second is above the request's own timeout.


def mission_of(site, route=0, mode="drive", round_trip_s=0.0, **rover):
    """Each route has an operator of its own, who is the same in all of its conditions."""
    operator = {
        "id": f"sim_{route}",
        "simulated": {"variation": 0},
        "link_delay_s": round_trip_s / 2,
    }
    return make_mission(
        [operator],
        [{"id": ROVER, "external": False, **rover}],
        seed=site,
        goals=[{"tasks": [{"subtasks": [{"type": "navigation"}]}]}],
        help={"modes": [mode], "drive_round_trip_s": 60},
    )


def staged(site, route):
    """A route's subtask, and the x, y and heading to start from."""
    subtask = Subtask(id="s", task_type="navigation", difficulty=2 + route % 2, seed=route)
    subtask = replace(subtask, status="running", attempt=1, timeout_s=AUTONOMY_S)
    return task_for("navigation").stage(subtask, site)


def may_fail(mission, route):
    """By a flat model of the ground, which spares Gazebo most routes that need no help."""
    subtask, start = staged(site := site_for(mission), route)
    skill = task_for("navigation").autonomy(subtask, site, mission.rovers[0])
    return drive_s(site, subtask.goal, lambda pose: skill.step(pose, None, 0.0), start) == math.inf


class Drive:
    """One route, with fresh nodes. This stands in for the executive."""

    def __init__(self, world, mission, route):
        self._world, self._rig = world, MemoryRig(Path(tempfile.mkdtemp(dir=world.folder)))
        rig, site, task = self._rig, site_for(mission), task_for("navigation")
        rig.network, self._bus = world.network, world.bus.branch()
        subtask, (x_m, y_m, yaw_rad) = staged(site, route)
        self._bus.publisher(topics.PLACE.of(ROVER))(Pose(x_m=x_m, y_m=y_m, yaw_rad=yaw_rad))
        self._nodes = [rig.start_node(name, mission) for name in NODES]
        self._skill, self._mode = task.autonomy(subtask, site, mission.rovers[0]), ""
        self.requests, self.verdicts, self.outcomes, self.reports = [], [], {}, {}
        self._command = self._bus.publisher(topics.AUTONOMY_COMMAND.of(ROVER))
        world.run(3.0, lambda: False)
        subscribe = self._bus.subscribe
        subscribe(topics.ODOM.of(ROVER), self._steer)
        subscribe(topics.REQUESTS, self.requests.append)
        subscribe(topics.VERDICT.of(ROVER), self.verdicts.append)
        subscribe(topics.OUTCOMES, lambda each: self.outcomes.update({each.id: each}))
        subscribe(topics.PATHS, lambda r: self.reports.update({(r.lease_id, r.number): r.code}))
        self._bus.publisher(topics.PLAN.of(ROVER))(Plan(rover=ROVER, subtasks=(subtask,)))

    def run(self):
        """None if autonomy needed no help."""
        outcomes = self.outcomes.values()
        self._world.run(AUTONOMY_S + 5, lambda: self.verdicts)
        if self.requests:
            self._world.run(HELP_S, lambda: any(each.final for each in outcomes))
        for node in self._nodes:
            node.close()
            node.bus.close()
        self._bus.close()
        if not self.requests:
            return None
        (last,) = (each for each in outcomes if each.final)
        return {
            "failure": self.requests[0].failure,
            "distance_m": round(math.dist(self.requests[0].position, self.requests[0].goal), 1),
            "success": last.ending == "recovered",
            "downtime_s": round(last.stamp_s - self.requests[0].stamp_s, 2),
            "operator_s": round(sum(o.duration_s - o.free_s for o in outcomes if o.operator), 2),
            "paths": [*self.reports.values()],
        }

    def _steer(self, pose):
        if not self.verdicts:
            self._command(replace(self._skill.step(pose, None, 0.0), sender=AUTONOMY))


class World:
    """One site's Gazebo."""

    def __init__(self, site, folder):
        self.folder, self.network, mission = folder, Network(), mission_of(site)
        write_mission(mission, path := folder / "mission.yaml")
        prepare_simulator(mission, folder, gazebo="jetty", speed=0, camera_hz=0, stepped=True)
        self.bus = MemoryBus(self.network, "benchmark")
        settings = {"mission": str(path), "out": str(folder)}
        self._bridge = SteppedBridge(Host("gz_bridge", self.bus, settings), self.bus)
        self.run(0.2, lambda: False)

    def run(self, most_s, done):
        for _ in range(round(most_s * 1e9 / TICK_NS)):
            if done():
                return
            self._bridge.advance(self.network.now_ns + TICK_NS)
            self.network.run_until(self.network.now_ns + TICK_NS)


def drive_site(site, options):
    """The first route on which autonomy gets stuck, in every condition."""
    with tempfile.TemporaryDirectory() as folder, private_domain() as domain:
        os.environ.update(domain_environment(domain), GZ_IP="127.0.0.1", GZ_PARTITION=f"d{domain}")
        world = World(site, Path(folder))
        for route in filter(partial(may_fail, mission_of(site)), range(MOST_ROUTES)):
            drives = []
            for mode, round_trip_s in product(options.modes, options.round_trips):
                rover = {"blind_m": options.blind_m} if options.blind_m else {}
                mission = mission_of(site, route, mode, round_trip_s, **rover)
                if (drive := Drive(world, mission, route).run()) is None:
                    break
                drives.append({"site": site, "mode": mode, "round_trip_s": round_trip_s, **drive})
                print(*drives[-1].values(), sep="; ", file=sys.stderr)
            else:
                return drives
    return []


def drives_of(site, options):
    """Gazebo runs one world in a process."""
    file = options.keep and options.keep / f"{site}.json"
    if file and file.exists():
        return json.loads(file.read_text())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        drives = pool.submit(drive_site, site, options).result()
    if file:
        options.keep.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(drives))
    return drives


def rows_of(drives):
    rows = []
    for mode, round_trip_s in dict.fromkeys((d["mode"], d["round_trip_s"]) for d in drives):
        own = [d for d in drives if (d["mode"], d["round_trip_s"]) == (mode, round_trip_s)]
        keys = ("success", "downtime_s", "operator_s")
        means = {key: round(float(np.mean([d[key] for d in own])), 3) for key in keys}
        rows.append(
            {
                "mode": mode,
                "round_trip_s": round_trip_s,
                **means,
                "drives": len(own),
                "simulated": True,
            }
        )
    return rows


def plot(rows, file):
    from matplotlib.figure import Figure

    figure = Figure((10, 3.4), layout="constrained")
    labels = {
        "success": "Success (%)",
        "downtime_s": "Robot downtime (s)",
        "operator_s": "Operator time (s)",
    }
    for axes, (key, label) in zip(figure.subplots(1, 3), labels.items(), strict=True):
        for mode, marker in zip(dict.fromkeys(row["mode"] for row in rows), "os^", strict=False):
            own = [row for row in rows if row["mode"] == mode]
            values = [row[key] * (100 if key == "success" else 1) for row in own]
            axes.plot([row["round_trip_s"] for row in own], values, marker=marker, label=mode)
        axes.set(xlabel="Round trip (s)", ylabel=label, ylim=(0, 105 if key == "success" else None))
        axes.grid(alpha=0.3)
    axes.legend()
    figure.suptitle(f"Simulated operators in Gazebo, {rows[0]['drives']} drives a point")
    figure.savefig(file, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1, help="seed 0 was used for tuning")
    parser.add_argument("--sites", type=int, default=8, help="each gives one drive a condition")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--round-trips", nargs="+", type=float, default=ROUND_TRIPS_S)
    parser.add_argument("--blind-m", type=float, help="the rover's blind_m; 1000 lifts the limit")
    parser.add_argument("--keep", type=Path, help="a folder for each site's drives, to resume from")
    parser.add_argument("--jobs", type=int, default=2, help="sites at a time")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--plot", type=Path, help="a picture to write")
    options = parser.parse_args()
    sites = range(options.seed * SITES_A_SEED, options.seed * SITES_A_SEED + options.sites)
    with ThreadPoolExecutor(options.jobs) as pool:
        by_site = pool.map(lambda site: drives_of(site, options), sites)
        drives = [drive for drives in by_site for drive in drives]
    rows = with_excess(rows_of(drives + chosen_drives(drives, options.seed)))
    if options.plot:
        plot(rows, options.plot)
    if options.json:
        print(json.dumps(rows, indent=1))
        return
    print("Simulated operators.\nmode      round trip  success  downtime  operator  drives")
    for row in rows:
        line = "{mode:8}{round_trip_s:10.1f} s{success:9.0%}{downtime_s:8.1f} s{operator_s:8.1f} s"
        excess = "{excess:+7.0%} on the better mode" if "excess" in row else ""
        print((line + "{drives:8}" + excess).format(**row))


if __name__ == "__main__":
    main()
