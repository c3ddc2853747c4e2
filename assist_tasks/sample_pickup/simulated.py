"""A simulated operator at the real arm: look, jog, wait to see the effect, and jog again."""

import math

import numpy as np
from numpy.typing import NDArray

from assist_common.mission.arm import Arm
from assist_common.pace import delay_share
from assist_common.records import Command, Subtask, Ticket, ToolState
from assist_common.states import Grip
from assist_tasks.base import Form, Screen
from assist_tasks.sample_pickup.autonomy import CLOSING_S
from assist_tasks.sample_pickup.layout import sample_of
from assist_tasks.sample_pickup.senses import between_fingers, sight
from assist_tasks.sample_pickup.stages import Move, Stage, to_bin, to_grip

MOST_TRIES = 3
MOST_JOGS = 6  # Towards one place.
NEAREST_M = 0.8  # Ahead of the base. A sample that is nearer lies under or on the rover.
_EYE_ERRORS = np.array([0.007, 0.007, 0.003, 0.08])  # In x, y, z and yaw.
_HAND_ERROR = 0.08  # As a share of the jog.
_NEAR_M = 0.005  # What they let pass, beyond what autonomy does.
_SHORTEST_JOG_S = 0.6
_SETTLING_S = 0.3


class PickupWork:
    def __init__(self, ticket: Ticket, delay_s: float, arm: Arm, rng: np.random.Generator) -> None:
        self.given_up = False
        self._lease_id = ticket.lease_id
        self._sample = sample_of(Subtask(difficulty=ticket.request.difficulty))
        self._round_trip_s = 2 * delay_s
        allowed = delay_share(self._round_trip_s, arm.speed_mps, arm.blind_m)
        self._speeds = allowed * np.repeat((arm.speed_mps, arm.turn_rps), 3)
        self._rng = rng
        self._stages: list[Stage] = []
        self._carrying = False
        self._tries = self._jogs = 0
        self._command = Command()
        self._ends_s = self._look_s = -math.inf

    def step(self, view: Screen, form: Form, now_s: float) -> Command:
        tool = view.tool
        if now_s >= self._look_s and tool and tool.lease_id == self._lease_id and tool.props:
            self._decide(tool, form, now_s)
        return self._command if now_s < self._ends_s else Command()

    def _decide(self, tool: ToolState, form: Form, now_s: float) -> None:
        while not self.given_up:
            if not self._stages:
                self._plan(tool, form)
            elif isinstance(stage := self._stages[0], Move):
                way = stage.way(tool)
                if self._jogs < MOST_JOGS and not stage.is_done(way, _NEAR_M):
                    return self._jog(way, form, now_s)
                self._stages, self._jogs = self._stages[1:], 0
            elif tool.gripping != (stage == Grip.CLOSE):
                return self._act(Command(grip=stage), _SETTLING_S, CLOSING_S, form, now_s)
            else:
                del self._stages[0]
        return None

    def _plan(self, tool: ToolState, form: Form) -> None:
        """What the fingers still hold once they have risen goes to the bin."""
        self._carrying = bool(self._tries) and between_fingers(tool) and not self._carrying
        seen = sight(tool, self._sample, self._rng.normal(0, _EYE_ERRORS * form.error))
        if self._carrying:
            self._stages = to_bin()
        elif self._tries < MOST_TRIES and seen.place_m[0] > NEAREST_M:
            self._stages, self._tries = to_grip(tool, seen), self._tries + 1
        else:
            self.given_up = True

    def _jog(self, way: NDArray[np.float64], form: Form, now_s: float) -> None:
        full_speed_s = way * (1 + self._rng.normal(0, _HAND_ERROR * form.error, 6)) / self._speeds
        longest_s = max(math.hypot(*full_speed_s[:3]), math.hypot(*full_speed_s[3:]))
        duration_s = max(longest_s / form.pace, _SHORTEST_JOG_S)
        self._jogs += 1
        jog = Command(jog=tuple((full_speed_s / duration_s).tolist()))
        self._act(jog, duration_s, _SETTLING_S, form, now_s)

    def _act(
        self, command: Command, duration_s: float, wait_s: float, form: Form, now_s: float
    ) -> None:
        self._command, self._ends_s = command, now_s + duration_s
        self._look_s = self._ends_s + self._round_trip_s + max(form.reaction_s, wait_s)
        if self._rng.random() < form.lapses_per_s * (self._look_s - now_s):
            self._look_s += self._rng.exponential(2.5)
