"""One router with a scripted selector, and clocks that move when told to."""

import itertools
from dataclasses import replace

import numpy as np

from assist_common.frame import Frame
from assist_common.records import Board, Command, HelpRequest, Stop, Stops, Ticket
from assist_common.stops.book import StopBook
from assist_robot.drive import Drive, ToolMotion
from assist_robot.router import Router
from assist_robot.selector_link import START_S, SelectorLink
from support.selector_bench import make_mission


def robot(**keys):
    operators = ["a", {"id": "far", "link_delay_s": 5}, {"id": "sim", "simulated": {}}]
    return make_mission(operators, [{"id": "r1", "cameras": [], **keys}])


MISSION, WITH_CAMERA = robot(), robot(cameras=[{"topic": "eye"}])
GREY = Frame(0.0, 2, 2, 2, "mono8", b"\x80" * 4)
STOP = [Drive(), ToolMotion()]


def board(state=None, operator="a", lease_id=1, round_trip_s=0.0, **fields):
    request = HelpRequest(id="q", rover="r1")
    ticket = Ticket(request=request, state=state, operator=operator, lease_id=lease_id)
    ticket = replace(ticket, round_trip_s=round_trip_s)
    return Board(tickets=(ticket,) if state else (), **fields)


class Rig:
    def __init__(self, first=None, *, mission=MISSION, answered=True):
        self.sent, self.steady_s, self.now_s = [], 0.0, 50.0
        self.link, self.serials = SelectorLink(StopBook(), 0.0), itertools.count(1)
        self.router = Router(mission, "r1", self.link, self.sent.append)
        self.wait(START_S)
        if answered:
            self.answer()
        if first:
            self.hear(first)

    def result(self):
        sent, self.sent[:] = list(self.sent), []
        return sent

    def answer(self, *stops):
        return self.hear(Stops(stops=stops, answered=(self.link.nonce,)))

    def see(self, picture=GREY):
        self.router.camera.hear(picture, self.now_s, self.steady_s)

    def hear(self, news):
        """What has no serial number comes from the live selector."""
        if isinstance(news, Stop):
            self.link.hear_stop(news, ["r1"], self.now_s)
        else:
            if not news.serial:
                news = replace(news, selector_id="live", serial=next(self.serials))
            getattr(self.link, f"hear_{type(news).__name__.lower()}")(news)
        return self.wait(0)

    def command(self, sender="a", **fields):
        self.problem = self.router.hear_command(
            Command(**{"sender": sender, "lease_id": 1, "drive": 1.0, **fields}),
            from_autonomy=sender == "autonomy",
            now_s=self.now_s,
            steady_s=self.steady_s,
        )
        return self.result()

    def wait(self, seconds):
        end_s = self.steady_s + seconds
        for steady_s in (*np.arange(self.steady_s, end_s, 0.4).tolist(), end_s):
            self.router.tick(self.now_s, steady_s)
        self.steady_s = end_s
        return self.result()
