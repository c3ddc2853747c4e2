"""A task's simulated hands, with the console's part in giving an order."""

from dataclasses import replace

from assist_common.records import Command
from assist_tasks.base import Form, Screen, Work
from teleop_ui.operator.seat import Seat


class SimulatedOrders:
    """A grip or a step gets the token that was on show as it began, for as long as it is held."""

    def __init__(self, seat: Seat, hands: Work) -> None:
        self.given_up = False
        self._seat, self._hands = seat, hands
        self._last = Command()

    def step(self, view: Screen, form: Form, now_s: float) -> Command:
        command, last, state = self._hands.step(view, form, now_s), self._last, self._seat.view.arm
        if state and (command.grip or command.target):
            held = (command.grip, command.target) == (last.grip, last.target) and last.token
            command = replace(command, token=held or state.token)
        self._last, self.given_up = command, self._hands.given_up
        return command
