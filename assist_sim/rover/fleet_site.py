"""The site, with the other rovers on it."""

from dataclasses import replace
from functools import partial

from assist_common import topics
from assist_common.bus.part import Part
from assist_common.pose import Pose
from assist_sim.site import Site, site_for


def fleet_site(node: Part) -> Site:
    """Its `rovers` follow their odometry, for as long as the node runs."""
    poses: dict[str, Pose] = {}
    fleet = node.mission.simulated_rovers
    for rover in fleet if len(fleet) > 1 else ():
        node.bus.subscribe(topics.ODOM.of(rover.id), partial(poses.__setitem__, rover.id))
    return replace(site_for(node.mission), rovers=poses)
