"""The executive of one Mars rover."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.paths import Patch, patches_of, patches_to_avoid
from assist_common.pose import Pose, Vector
from assist_common.records import AUTONOMY, ArmState, Command, Outcome, Plan, Spots, Verdict
from assist_common.repeater import TICK_S, Repeater
from assist_common.standard import OK, WARN, Route
from assist_sim.rover.bookmark import read_bookmark, write_bookmark
from assist_sim.rover.executive import Executive
from assist_sim.rover.fleet_site import fleet_site
from assist_sim.site.stands import stands
from assist_tasks.ground import Point

BLIND_S = 2.0  # Of mission time without odometry, after which autonomy stops.
MAX_KEPT_OUT = 100


class ExecutiveNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        rover = self.mission.rover(self.host.setting("rover", "rover_1", "The rover's id."))
        has_folder = self.has_folder
        self._bookmark = self.out / f"{rover.id}_plan.json" if has_folder else None
        resume = read_bookmark(self._bookmark) if self._bookmark else None
        site, rovers = fleet_site(self), self.mission.simulated_rovers
        bay = site.start_poses(len(rovers))[rovers.index(rover)]
        self._keep_out: deque[Patch] = deque(maxlen=MAX_KEPT_OUT)
        self._avoided: list[Patch] = []
        places = stands(site, rovers.index(rover))
        self._site = site = replace(
            site, places=places, keep_out=self._keep_out, avoided=self._avoided
        )
        self._executive = Executive(self.mission, site, rover, (bay.x, bay.y), resume)
        self._published: Plan | None = None
        self._route: Sequence[Point] = ()
        self._pose_s = -math.inf
        self._sequence = time.monotonic_ns() // 1000  # Keeps rising across a restart.
        self._arm = ArmState()
        self._repeater = Repeater(self._command)
        self._send_plan = self.bus.publisher(topics.PLAN.of(rover.id))
        self._send_route = self.bus.publisher(topics.ROUTE.of(rover.id))
        self._send_command = self.bus.publisher(topics.AUTONOMY_COMMAND.of(rover.id))
        self.bus.subscribe(topics.CONTROL.of(rover.id), self._executive.on_control)
        self.bus.subscribe(topics.TOOL_STATE.of(rover.id), self._executive.on_tool)
        self.bus.subscribe(topics.VERDICT.of(rover.id), self._on_verdict)
        self.bus.subscribe(topics.ODOM.of(rover.id), self._on_odometry)
        self.bus.subscribe(topics.OUTCOMES, partial(self._on_outcome, rover.id))
        self.bus.subscribe(topics.TO_AVOID.of(rover.id), self._on_spots)
        if rover.arm:
            self.bus.subscribe(topics.ARM_STATE.of(rover.id), partial(setattr, self, "_arm"))
        self.bus.every(TICK_S, self._publish)
        self._publish()

    def close(self) -> None:
        self._repeater.hold(None, self.bus.steady_s())

    def _on_outcome(self, rover: str, outcome: Outcome) -> None:
        patches = patches_of(outcome.reply.keep_out) if outcome.rover == rover else []
        self._keep_out.extend([patch for patch in patches if patch not in self._keep_out])

    def _on_spots(self, news: Spots) -> None:
        self._avoided[:] = patches_to_avoid(news)

    def _on_verdict(self, verdict: Verdict) -> None:
        self._executive.on_verdict(verdict)
        self._publish()

    def _on_odometry(self, pose: Pose) -> None:
        self._pose_s = self.now_s()
        self._executive.on_pose(pose, pose.tilt_rad)
        self._publish()

    def _publish(self) -> None:
        blind = abs(self.now_s() - self._pose_s) > BLIND_S
        self._repeater.hold(None if blind else self._executive.command, self.bus.steady_s())
        plan = self._executive.plan
        if plan is not self._published:
            self._published = plan
            self._save(plan)
            self._send_plan(replace(plan, stamp_s=self.now_s()))
        if self._executive.route != self._route:
            self._route = self._executive.route
            self._send_route(self._path())

    def _path(self) -> Route:
        """The route with a point about every metre, so that it follows the ground."""
        points: list[Vector] = []
        for start, end in pairwise(self._route):
            x, y = np.linspace(start, end, math.ceil(math.dist(start, end)) + 1).T
            points += zip(x, y, self._site.heights_at(x, y), strict=True)
        return Route(stamp_s=self.now_s(), points=tuple(points))

    def _command(self, command: Command) -> None:
        self._sequence += 1
        if command.grip:
            command = replace(command, token=self._arm.token)
        self._send_command(
            replace(command, stamp_s=self.now_s(), sender=AUTONOMY, sequence=self._sequence)
        )

    def _save(self, plan: Plan) -> None:
        if self._bookmark is None:
            return
        try:
            write_bookmark(self._bookmark, plan)
        except OSError as error:
            message = f"{self._bookmark}: {error.strerror}; a restart would lose the rover's place"
            self.diagnose("plan", WARN, message)
        else:
            self.diagnose("plan", OK, "saved")
