"""The site of a mission."""

from dataclasses import replace

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.work import listed_subtasks
from assist_common.settings import suggest
from assist_sim.site.generate import generate
from assist_sim.site.model import Place, Site
from assist_sim.site.store import read_site
from assist_tasks.chassis import CHASSIS


def site_for(mission: Mission) -> Site:
    """Load or generate the site, and check that the mission's places and rovers fit it."""
    settings = mission.site
    if settings.path is None:
        site = generate(mission.seed if settings.seed is None else settings.seed)
    else:
        site = read_site(settings.path)
    added = {name: Place(*position) for name, position in settings.places.items()}
    for name, place in added.items():
        if name == "habitat":
            raise InputError("site.places.habitat: the habitat cannot move; use another name")
        if site.clearance_at(*place) < CHASSIS.radius_m:
            raise InputError(
                f"site.places.{name}: a rover does not fit at ({place.x:g}, {place.y:g}); "
                f"move it clear of the rocks, within {site.limit_m - 1:g} m of 0 in x and y"
            )
    site = replace(site, places={**site.places, **added})
    site.start_poses(len(mission.simulated_rovers))
    for where, subtask in listed_subtasks(mission.goals).items():
        if subtask.to is not None and subtask.to not in site.places:
            cure = suggest(subtask.to, site.places)
            raise InputError(f"{where}.to: the site has no place {subtask.to}; {cure}")
    return site
