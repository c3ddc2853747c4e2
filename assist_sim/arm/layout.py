"""A subtask's props as one model for the simulator, on a slab of bedrock in front of the rover.

The ground is a thin mesh with coarse pictures. The slab is flat, solid, and sharp from close by.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from assist_common.arm.kinematics import Array, matrix_of, seven_of
from assist_common.pose import Pose
from assist_sim.site import Site
from assist_sim.world.scenery import SLAB_M
from assist_sim.world.templates import render
from assist_tasks.props import Prop

_SLAB_X_M = 1.06  # From just before the wheels, so that it catches what the arm drops.
_PROUD_M = 0.02  # Above the highest ground under it, to cover the pebbles that are drawn there.


def layout_model(
    rover: str,
    tag: str,
    props: Sequence[Prop],
    pose: Pose,
    site: Site,
    *,
    gazebo: str,
    folder: Path,
) -> str:
    """Its SDF, in the frame of the rover at `pose`. Prop number N is the link `TAG_N`."""
    slab = folder / "slab.obj"
    return render(
        "models/props.sdf.jinja",
        gazebo=gazebo,
        rover=rover,
        tag=tag,
        props=props,
        pose=(pose.x_m, pose.y_m, pose.z_m, pose.roll_rad, pose.pitch_rad, pose.yaw_rad),
        slab_m=SLAB_M,
        slab_x_m=_SLAB_X_M,
        top_m=slab_top_m(pose, site),
        mesh=slab if slab.exists() else None,
    )


def links_on_map(poses: Mapping[str, Sequence[float]]) -> dict[str, Sequence[float]]:
    """From Jetty's poses: MODEL's on the map, and each MODEL::LINK's in the model."""
    found: dict[str, Sequence[float]] = {}
    for name, pose in poses.items():
        model, _, link = name.partition("::")
        if link and model in poses:
            found[link] = seven_of(matrix_of(poses[model]) @ matrix_of(pose))
    return found


def frame_of(pose: Pose) -> Array:
    return matrix_of((pose.x_m, pose.y_m, pose.z_m, *pose.orientation))


def slab_top_m(pose: Pose, site: Site) -> float:
    """It lies parallel to the rover's deck, this far above `base_link`."""
    shares = np.linspace(-0.5, 0.5, 7)
    x, y = np.meshgrid(_SLAB_X_M + SLAB_M[0] * shares, SLAB_M[1] * shares)
    frame = frame_of(pose)
    east, north, up, _ = frame @ np.array([x.ravel(), y.ravel(), np.zeros(x.size), np.ones(x.size)])
    return float((site.heights_at(east, north) - up).max() * frame[2, 2]) + _PROUD_M
