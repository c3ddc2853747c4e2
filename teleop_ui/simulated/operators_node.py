"""Seats every operator of the mission who has a `simulated` section."""

from functools import partial

from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.pose import Pose
from assist_common.repeater import TICK_S
from assist_sim.rover.fleet_site import fleet_site
from teleop_ui.feeds.link import OperatorLink
from teleop_ui.operator.seat import News, Seat
from teleop_ui.simulated.operator import SimulatedOperator


class SimulatedNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        link, site = OperatorLink(self.bus), fleet_site(self)
        self._operators = []
        for listed in self.mission.operators:
            if listed.simulated is not None:
                seat = link.seat(listed.id)
                emit = self.bus.publisher(topics.SAMPLES.of(listed.id))
                operator = SimulatedOperator(seat, listed.simulated, self.mission, site, emit)
                seat.listeners.append(partial(self._on_news, seat, operator))
                self._operators.append(operator)
        self.bus.every(TICK_S, self._tick)

    def _on_news(self, seat: Seat, operator: SimulatedOperator, news: News, rover: str) -> None:
        if isinstance(news, Pose) and seat.in_control and rover == seat.rover:
            operator.step(self.now_s(), self.bus.steady_s())

    def _tick(self) -> None:
        now_s, steady_s = self.now_s(), self.bus.steady_s()
        for operator in self._operators:
            operator.step(now_s, steady_s)
