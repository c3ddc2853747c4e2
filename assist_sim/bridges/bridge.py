"""What the bridges to both simulators do on the bus."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from assist_common import pose as poses
from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.pulse import Sign
from assist_common.standard import ERROR, OK, Velocity
from assist_sim.arm.layout import layout_model
from assist_sim.arm.station import Station
from assist_sim.simulator import world_file
from assist_sim.site import Pose, site_for
from assist_sim.site.picture import site_map
from assist_sim.world.build import build_of
from assist_sim.world.description import Description
from assist_sim.world.motion import Placement, Wheels, placement, props_name
from assist_tasks.props import Prop

_START_S = 60.0  # Gazebo stalls after its first poses, while it loads the renderer.
_SILENCE_S = 5.0


class Bridge(Part, ABC):
    """Publishes the map and descriptions, passes on commands, and stops silent wheels."""

    gazebo = "jetty"  # Whose models it writes.

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.rovers = [rover.id for rover in self.mission.simulated_rovers]
        self.builds = {rover.id: build_of(rover) for rover in self.mission.simulated_rovers}
        self._site = site_for(self.mission)
        self._wheels = {rover: Wheels() for rover in self.rovers}
        self._send_truth = {r: self.bus.publisher(topics.TRUTH.of(r)) for r in self.rovers}
        self._expected_s = self.bus.steady_s() + _START_S
        self.arms: dict[str, Station] = {}
        for rover in self.rovers:
            self.bus.subscribe(topics.WHEELS.of(rover), partial(self._on_wheels, rover))
            self.bus.subscribe(topics.PLACE.of(rover), partial(self._on_place, rover))
            urdf = Description(rover, self.builds[rover]).urdf
            self.bus.publisher(topics.DESCRIPTION.of(rover))(urdf)
            if arm := self.mission.rover(rover).arm:
                self.arms[rover] = Station(self.bus, rover, arm, urdf, self)
        self.bus.publisher(topics.SITE_MAP)(site_map(self._site))
        self.bus.every(0.1, self._watch)

    @abstractmethod
    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None: ...

    @abstractmethod
    def place(self, rover: str, where: Placement) -> None: ...

    @abstractmethod
    def hold(self, rover: str, targets: Mapping[str, float]) -> None: ...

    @abstractmethod
    def add_model(self, name: str, sdf: str) -> None: ...

    @abstractmethod
    def remove_model(self, name: str) -> None: ...

    def clear(self, rover: str) -> None:
        self.remove_model(props_name(rover))

    def lay_out(self, rover: str, pose: poses.Pose, tag: str, props: Sequence[Prop]) -> None:
        folder = world_file(self.out).parent
        sdf = layout_model(rover, tag, props, pose, self._site, gazebo=self.gazebo, folder=folder)
        self.add_model(props_name(rover), sdf)

    def publish_truth(self, rover: str, pose: poses.Pose) -> None:
        if rover in self.arms:
            self.arms[rover].pose = pose
        self._send_truth[rover](replace(pose, frame="map", child_frame=f"{rover}/base_link"))
        self._expected_s = max(self._expected_s, self.bus.steady_s() + _SILENCE_S)

    def hear_simulator(self, *_: object) -> None:
        """Gazebo is alive, though it may be paused. The overseer ends a run in which it is not."""
        self.pulse.send(Sign.SIMULATOR_ALIVE)

    def close(self) -> None:
        for rover in self.rovers:
            self.drive(rover, 0.0, 0.0)

    def _on_wheels(self, rover: str, wanted: Velocity) -> None:
        command = self._wheels[rover].command(
            wanted.speed_mps, wanted.turn_rps, self.bus.steady_s()
        )
        self.drive(rover, *command)
        if any(command) and rover in self.arms:
            self.arms[rover].on_wheels()

    def _on_place(self, rover: str, place: poses.Pose) -> None:
        pose = Pose(place.x_m, place.y_m, place.yaw_rad)
        if all(map(math.isfinite, pose)):
            self.place(rover, placement(self._site, pose, self.builds[rover].chassis))

    def _watch(self) -> None:
        now_s = self.bus.steady_s()
        for rover, wheels in self._wheels.items():
            if wheels.silent(now_s):
                self.drive(rover, 0.0, 0.0)
        if now_s > self._expected_s:
            self.diagnose("", ERROR, "Gazebo sends no poses: it is paused, or not running")
        else:
            self.diagnose("", OK, "running")
