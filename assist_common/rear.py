"""How far a robot may reverse with nobody watching, by what its scan can see."""

import math

import numpy as np

from assist_common.sensors import Scan

BLIND_BACK_M = 0.3
REAR_RAD = math.radians(15)


def most_back_m(scan: Scan) -> float:
    """There is no limit if the scan has beams just to either side of straight back."""
    if scan.mount is None:
        return 0.0
    angles = scan.first_rad + scan.step_rad * np.arange(len(scan.ranges_m))
    beams = np.cos(angles) * scan.mount.x_axis + np.sin(angles) * scan.mount.y_axis
    off_rad = np.angle(-beams[~np.isnan(scan.ranges_m)])
    rear = off_rad[np.abs(off_rad) < REAR_RAD]
    return math.inf if (rear > 0).any() and (rear < 0).any() else BLIND_BACK_M
