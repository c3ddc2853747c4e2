"""The supervisor's map: of one site, and of the robots on it that most need attention."""

from collections.abc import Sequence
from dataclasses import replace

from assist_common.pose import Pose
from assist_common.records import RoverInfo
from assist_common.sensors import Backdrop, Fix, GeoFix, NoMap, terrain_of
from assist_common.subtasks import current_subtask
from teleop_ui import words
from teleop_ui.outdoors import Plot
from teleop_ui.screen.map import map_pane
from teleop_ui.screen.pane import Pane
from teleop_ui.sites import site_of
from teleop_ui.supervisor.memory import spot_marks, spots_of
from teleop_ui.supervisor.overview import MAX_MAPPED, Overview
from teleop_ui.trail import Ground, Marker, Viewport, extent, marker, point_of

OLD_S = 6.0  # The agent of a robot that stands still speaks seldom.


def fleet_map(view: Overview, listed: Sequence[str], *, picking: bool = False) -> Pane:
    """The first robot listed, and the next few that share its map. It asks for their places."""
    first = view.robots[listed[0] if listed else ""]
    robots = [each for each in listed if _frame(view.robots[each]) == _frame(first)][:MAX_MAPPED]
    view.watch(robots)
    outdoors = not first.map_topic and first.id in view.geo_trails
    robots = [each for each in robots if first.map_topic or (each in view.geo_trails) == outdoors]
    site = site_of(view.roster, first.id)
    caption = words.site(site) or "Map"
    if len(robots) < len(everyone := [e for e in view.roster.robots if e.site == first.site]):
        caption += f": {len(robots)} of {len(everyone):,}"
    if not outdoors:
        pane = map_pane(_indoors(view, first, robots, caption))
        marks = *spot_marks(spots_of(view, first)), *pane.marks
        return replace(pane, marks=marks, picking=picking)
    trails = {robot: view.geo_trails[robot] for robot in robots}
    old = [robot for robot in robots if view.silence_s(GeoFix, robot) > OLD_S]
    plot = view.plots.setdefault(tuple(sorted(robots)), Plot())
    return plot.pane(trails, site, caption, _old(old))


def _frame(info: RoverInfo) -> object:
    """A site has one map, whichever of its robots publishes it."""
    if not info.map_topic:
        return info.site, info.simulated
    return info.site, "" if info.site else info.map_topic


def _old(robots: list[str]) -> str:
    return f"No live position: {words.some(robots, 2)}" if robots else ""


def _indoors(view: Overview, first: RoverInfo, robots: list[str], caption: str) -> Ground:
    markers: list[Marker] = []
    old = []
    for robot in robots:
        if trail := view.trails.get(robot):
            subtask = current_subtask(view.plans[robot]) if robot in view.plans else None
            markers += marker(robot, trail, point_of(subtask.goal) if subtask else None, 0.0)
        silence_s = min(view.silence_s(Pose, robot), view.silence_s(Fix, robot))
        old += [robot] if silence_s > OLD_S or not (trail and trail.pose) else []
    grids = [view.maps.get(view.robots[robot].map_topic) for robot in sorted(robots)]
    backdrop = next((grid for grid in grids if isinstance(grid, Backdrop)), None)
    lack = next((grid.why for grid in grids if isinstance(grid, NoMap)), "No map")
    faults = (lack if first.map_topic and not backdrop else "", _old(old))
    viewport = view.viewports.setdefault(tuple(sorted(robots)), Viewport())
    return Ground(
        terrain_of(view.site) if first.simulated and robots else backdrop,
        tuple(markers),
        caption,
        " · ".join(filter(None, faults)),
        viewport.follow(extent(markers)),
    )
