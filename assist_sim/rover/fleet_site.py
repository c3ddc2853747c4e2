"""The site, with the other rovers on it."""

from dataclasses import replace
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.pose import Pose, pose_of
from assist_common.ros import wire
from assist_common.ros.node import AssistNode
from assist_sim.site import Site, site_for


def fleet_site(node: AssistNode) -> Site:
    """Its `rovers` follow their odometry, for as long as the node runs."""
    poses: dict[str, Pose] = {}

    def hear(rover: str, odometry: Any) -> None:
        poses[rover] = pose_of(odometry)

    fleet = node.mission.simulated_rovers
    for rover in fleet if len(fleet) > 1 else ():
        wire.subscribe(node, topics.ODOM.of(rover.id), partial(hear, rover.id))
    return replace(site_for(node.mission), rovers=poses)
