"""The ground that the rovers work on: heights, rocks, sand and named places."""

from assist_sim.site.model import Place, Pose, Site
from assist_sim.site.resolve import site_for
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Obstacle, Sand

__all__ = ["CHASSIS", "Obstacle", "Place", "Pose", "Sand", "Site", "site_for"]
