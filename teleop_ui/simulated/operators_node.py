"""Seats every operator of the mission who has a `simulated` section."""

import sys
from functools import partial

from assist_common import steady, topics
from assist_common.pose import Pose
from assist_common.repeater import TICK_S
from assist_common.ros import wire
from assist_common.ros.node import AssistNode, run_node
from assist_sim.rover.fleet_site import fleet_site
from teleop_ui.operator.seat import News, Seat
from teleop_ui.ros.link import OperatorLink
from teleop_ui.simulated.operator import SimulatedOperator


class SimulatedNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("simulated_operators")
        link, site = OperatorLink(self), fleet_site(self)
        self._operators = []
        for listed in self.mission.operators:
            if listed.simulated is not None:
                seat = link.seat(listed.id)
                emit = wire.publisher(self, topics.SAMPLES.of(listed.id))
                operator = SimulatedOperator(seat, listed.simulated, self.mission, site, emit)
                seat.listeners.append(partial(self._on_news, seat, operator))
                self._operators.append(operator)
        wire.every(self, TICK_S, self._tick)

    def _on_news(self, seat: Seat, operator: SimulatedOperator, news: News, rover: str) -> None:
        if isinstance(news, Pose) and seat.in_control and rover == seat.rover:
            operator.step(self.now_s(), steady.now_s())

    def _tick(self) -> None:
        now_s, steady_s = self.now_s(), steady.now_s()
        for operator in self._operators:
            operator.step(now_s, steady_s)


def main() -> int:
    return run_node(SimulatedNode)


if __name__ == "__main__":
    sys.exit(main())
