"""A simulated operator at the arm: look, move, wait to see the effect, and move again."""

import math
from collections.abc import Callable

import numpy as np

from assist_common.records import Command, Ticket, ToolState
from assist_tasks.arm import scene
from assist_tasks.base import Form, Screen

Errors = tuple[float, ...]

MOST_MOVES = 6
PATIENCE_S = 5.0  # After the trigger, before handing back.
_HAND_ERROR = 0.12  # As a share of the move.
_SHORTEST_MOVE_S = 0.6
_NEAR_M, _NEAR_RAD = 0.008, 0.05
_LAST_MOVE_M = 0.06
_FRESH_S = 0.5


class ToolWork:
    def __init__(
        self,
        ticket: Ticket,
        delay_s: float,
        rng: np.random.Generator,
        aim: Callable[[ToolState, Errors], scene.ToolPose],
        moving_target: bool,
    ) -> None:
        self._aim, self._moving_target = aim, moving_target
        self.given_up = False
        self._lease_id = ticket.lease_id
        self._round_trip_s = 2 * delay_s
        self._rng = rng
        self._misjudgement = rng.normal(size=3)
        self._moves = 0
        self._command = Command()
        self._move_ends_s = self._look_s = -math.inf

    def step(self, view: Screen, form: Form, now_s: float) -> Command:
        if now_s < self._look_s:
            return self._command if now_s < self._move_ends_s else Command()
        if self._command.trigger:
            self.given_up = True
            return Command()
        tool = view.tool
        if tool is None or tool.lease_id != self._lease_id:
            return Command()
        if self._moves >= MOST_MOVES:
            self._press(now_s)
        elif self._moves and tool.wind_age_s > _FRESH_S / form.error:
            return Command()  # The careful wait for the next observation.
        else:
            self._decide(tool, form, now_s)
        return self._command

    def _press(self, now_s: float) -> None:
        self._command = Command(trigger=True)
        self._move_ends_s = self._look_s = now_s + self._round_trip_s + PATIENCE_S

    def _decide(self, tool: ToolState, form: Form, now_s: float) -> None:
        target = self._aim(tool, tuple((self._misjudgement * form.error).tolist()))
        way = np.array(scene.way_to(tool, target))
        distance_m = math.hypot(*way[:2])
        if distance_m < _NEAR_M and abs(way[2]) < _NEAR_RAD:
            self._press(now_s)
            return
        way *= 1 + self._rng.normal(0, _HAND_ERROR * form.error, 3)
        full_speed_s = way / (scene.SPEED_MPS, scene.SPEED_MPS, scene.TURN_RPS)
        duration_s = max(float(np.abs(full_speed_s).max()) / form.pace, _SHORTEST_MOVE_S)
        x, y, turn = (full_speed_s / duration_s).tolist()
        self._command = Command(tool_x=x, tool_y=y, tool_turn=turn)
        self._moves += 1
        self._move_ends_s = now_s + duration_s
        self._look_s = self._move_ends_s + self._round_trip_s + form.reaction_s
        if self._moving_target and distance_m < _LAST_MOVE_M:  # It will not wait.
            self._moves, self._look_s = MOST_MOVES, self._move_ends_s
        elif self._rng.random() < form.lapses_per_s * (self._look_s - now_s):
            self._look_s += self._rng.exponential(2.5)
