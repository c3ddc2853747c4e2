"""What the arm and the cameras cost in whichever Gazebo is here, with its bridge and nothing else.

./assist setup --exec python benchmarks/arm_cost.py
python3 benchmarks/arm_cost.py    # with Humble sourced

Gazebo runs in real time. Its cost is the processor time that it and the bridge take, which other
programs disturb less than they do the clock.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_common.mission.team import Rover
from assist_sim.simulator import CAMERA_HZ_PANELS
from assist_sim.world.cameras import wrist_camera
from support.bare_simulator import available_gazebo, bare_simulator
from support.hand import MISSION, ROVER, Hand

DURATION_S = 6


def processor_s(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(name, driver, work):
    def counts():
        cost_s = sum(map(processor_s, driver.processes))
        frames = driver.counts.get(f"{ROVER}/camera/image_raw", 0)
        return driver.pose().stamp_s, time.monotonic(), cost_s, frames

    before = counts()
    work()
    mission_s, wall_s, cost_s, frames = (b - a for a, b in zip(before, counts(), strict=True))
    print(
        f"{available_gazebo()}, {name}: {cost_s / mission_s:.2f} cores, "
        f"{mission_s / wall_s:.2f} times real time, {frames / mission_s:.1f} mast frames a second",
        flush=True,
    )


def run(has_arm, camera_hz):
    mission = MISSION if has_arm else replace(MISSION, rovers=(Rover(id=ROVER),))
    with (
        tempfile.TemporaryDirectory() as folder,
        bare_simulator(mission, Path(folder), speed=1, camera_hz=camera_hz) as driver,
    ):
        if camera_hz:
            driver.next(f"{ROVER}/camera/image_raw")
        driver.drive(0, 0, 2)
        seen = "cameras" if camera_hz else "no camera"
        name = f"{seen}, {'arm folded' if has_arm else 'no arm'}"
        measure(name, driver, lambda: driver.drive(0, 0.3, DURATION_S))
        if has_arm:
            hand = Hand(driver.bus, driver.pose)
            driver.bus.subscribe(wrist_camera(ROVER).image.raw, lambda _: None)
            hand.begin(difficulty=3)
            hand.wait(2)
            measure(f"{seen}, picking", driver, hand.pick)


if __name__ == "__main__":
    for camera_hz in (0, CAMERA_HZ_PANELS):
        for has_arm in (False, True):
            run(has_arm, camera_hz)
