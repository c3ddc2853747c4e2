"""RViz's markers: the terrain, each rover's goal, and who has control of it."""

import math
from functools import partial
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from assist_common import topics
from assist_common.records import ControlState, Plan
from assist_common.ros.node import RosHost, RosPart
from assist_common.states import Mode
from assist_common.subtasks import current_subtask
from assist_sim.simulator import world_file
from assist_sim.site import site_for

_MESHES = ("ground", "rocks", "fittings")
_WHITE, _GREEN = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0), ColorRGBA(r=0.2, g=1.0, b=0.4, a=1.0)


class MarkersNode(RosPart):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        self._site = site_for(self.mission)
        self._simulated = {operator.id for operator in self.mission.operators if operator.simulated}
        self._markers: dict[tuple[str, str], Any] = {}
        self._send = self.bus.publisher(topics.MARKERS)
        meshes = [_mesh(world_file(self.out).with_name(f"{name}.obj")) for name in _MESHES]
        self.bus.publisher(topics.TERRAIN)(MarkerArray(markers=meshes))
        for rover in self.mission.simulated_rovers:
            self.bus.subscribe(topics.PLAN.of(rover.id), partial(self._on_plan, rover.id))
            self.bus.subscribe(topics.CONTROL.of(rover.id), partial(self._on_control, rover.id))

    def _on_plan(self, rover: str, plan: Plan) -> None:
        ring, subtask = _marker(Marker.LINE_STRIP, "map", color=_GREEN), current_subtask(plan)
        ring.scale.x = 0.15
        if subtask and len(subtask.goal) == 2:
            for step in range(33):
                x = subtask.goal[0] + subtask.tolerance_m * math.cos(step * math.tau / 32)
                y = subtask.goal[1] + subtask.tolerance_m * math.sin(step * math.tau / 32)
                ring.points.append(Point(x=x, y=y, z=self._site.height_at(x, y) + 0.15))
        else:
            ring.action = Marker.DELETE
        self._show(rover, "goal", ring)

    def _on_control(self, rover: str, control: ControlState) -> None:
        who = control.operator + ("(simulated)" if control.operator in self._simulated else "")
        text = f"{rover}\n{who if control.mode == Mode.OPERATOR else control.mode}"
        label = _marker(Marker.TEXT_VIEW_FACING, f"{rover}/base_link", color=_WHITE, text=text)
        label.frame_locked, label.scale.z, label.pose.position.z = True, 0.6, 2.4
        self._show(rover, "control", label)

    def _show(self, rover: str, what: str, marker: Any) -> None:
        marker.ns = f"{rover}/{what}"
        self._markers[rover, what] = marker
        self._send(MarkerArray(markers=[*self._markers.values()]))


def _marker(kind: int, frame: str, **fields: Any) -> Any:
    marker = Marker(type=kind, **fields)
    marker.header.frame_id = frame
    return marker


def _mesh(path: Path) -> Any:
    mesh = _marker(Marker.MESH_RESOURCE, "map", ns=path.stem, mesh_resource=path.as_uri())
    mesh.mesh_use_embedded_materials = True
    mesh.scale.x = mesh.scale.y = mesh.scale.z = 1.0
    return mesh
