"""The same drives and drops in whichever Gazebo is here, compared with the other's.

./assist setup --exec python benchmarks/simulators.py jetty.json
python3 benchmarks/simulators.py classic.json --against jetty.json    # with Humble sourced
"""

import argparse
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.site import SiteSettings
from assist_sim.site.generate import generate
from assist_sim.site.store import write_site
from support.bare_simulator import available_gazebo, bare_simulator

DURATION_S = 10
# Where each starts (x, y, heading), and its command (m/s, rad/s).
DRIVES = {
    "forward": ((-20, 15, 0.5), (0.6, 0.0)),
    "reverse": ((20, 20, 2.0), (-0.4, 0.0)),
    "spin": ((15, -20, 0.0), (0.0, 0.5)),
    "left arc": ((-15, -25, 1.0), (0.5, 0.25)),
    "right arc": ((28, 5, -2.0), (0.8, -0.4)),
}


def measure(folder):
    write_site(replace(generate(0), rocks=()), folder, {})
    mission = replace(read_mission(default_mission_path()), site=SiteSettings(path=folder))
    figures = {}
    with bare_simulator(mission, folder, speed=2, camera_hz=0) as driver:
        for name, (start, command) in DRIVES.items():
            driver.place(*start)
            truth = driver.last["rover_1/sim/truth"]
            figures[f"{name}: start height, m"] = truth.pose.pose.position.z
            poses = driver.drive(*command, DURATION_S)
            steps = np.diff([(pose.x_m, pose.y_m) for pose in poses], axis=0)
            yaws = np.unwrap([pose.yaw_rad for pose in poses])
            figures[f"{name}: distance, m"] = np.hypot(*steps.T).sum()
            figures[f"{name}: turn, rad"] = yaws[-1] - yaws[0]
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="a new JSON file for this simulator's figures")
    parser.add_argument("--against", type=Path, help="the other simulator's file")
    options = parser.parse_args()
    other = json.loads(options.against.read_text()) if options.against else {}
    with options.out.open("x") as file, tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder))
        json.dump(figures, file, indent=1)
    print(f"{'':28}{available_gazebo():>9}" + ("    other  difference" if other else ""))
    for name, value in figures.items():
        beside = f"{other[name]:9.3f}{value - other[name]:+12.3f}" if other else ""
        print(f"{name:28}{value:9.3f}{beside}")


if __name__ == "__main__":
    main()
