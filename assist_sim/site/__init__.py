"""The ground that the rovers work on: heights, rocks, sand and named places."""

from assist_sim.site.chassis import CHASSIS
from assist_sim.site.model import Obstacle, Place, Pose, Sand, Site
from assist_sim.site.resolve import site_for

__all__ = ["CHASSIS", "Obstacle", "Place", "Pose", "Sand", "Site", "site_for"]
