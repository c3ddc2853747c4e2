"""A selector with its own clocks and journal, for tests of the selector's logic."""

from dataclasses import replace

from assist_common.mission.model import Mission
from assist_common.records import (
    Decision,
    DrawnPath,
    HelpRequest,
    Outcome,
    PathReport,
    Presence,
    Release,
    Reply,
    Score,
    Stop,
)
from assist_common.settings import parse
from assist_selector.startup import open_selector
from assist_selector.views import board_of


def make_mission(operators=("a", "b"), rovers=("r1",), **settings):
    def section(entry):
        return {"id": entry} if isinstance(entry, str) else entry

    return parse(
        Mission,
        {
            "policy": "linucb",
            "operators": [section(entry) for entry in operators],
            "rovers": [{"external": True, **section(entry)} for entry in rovers],
            **settings,
        },
    )


def asking(request, **fields):
    """The request as the action makes it."""
    return replace(request, scores_later=True, **fields)


def stop(selector, rover="", owner="supervisor"):
    selector.stops.hear_stop(Stop(owner=owner, rover=rover))


def release(selector, rover=None):
    """As the supervisor: the stops that name this rover, or every stop."""
    stops = [stop for stop in selector.state.stops.held.values() if rover in (None, stop.rover)]
    if stops:
        selector.stops.hear_release(Release(sender="supervisor", stops=tuple(stops)))


class Bench:
    def __init__(self, folder, mission=None, absent=(), start_s=100.0, **settings):
        self.folder = folder
        self.mission = mission or make_mission(**settings)
        self.heard = []
        self.now_s, self.steady_s = start_s, 5000.0
        self.present = {o.id: True for o in self.mission.operators if o.id not in absent}
        self.presence = {}  # Further fields of an operator's heartbeat.
        self.selector = open_selector(self.mission, folder, self.heard.append)
        self.wait(0)

    def restart(self, after_s=0, service=False):
        self.selector.journal.close()
        self.selector = open_selector(self.mission, self.folder, self.heard.append, service=service)
        self.wait(after_s)

    def wait(self, seconds):
        self.now_s += seconds
        self.steady_s += abs(seconds)
        self.selector.set_time(self.now_s, self.steady_s)
        for operator, available in self.present.items():
            fields = self.presence.get(operator, {})
            self.selector.hear_presence(Presence(operator=operator, available=available, **fields))
        self.selector.expire()
        self.selector.dispatch()

    def request(self, name="q", rover="r1", task_type="navigation", **fields):
        self.selector.hear_request(HelpRequest(id=name, rover=rover, task_type=task_type, **fields))

    def ask(self, *args, **fields):
        self.request(*args, **fields)
        self.selector.dispatch()

    def reply(self, answer, offer=None, **fields):
        offer = offer or self.decisions[-1]
        self.selector.hear_reply(
            Reply(operator=offer.operator, lease_id=offer.id, answer=answer, **fields)
        )
        self.selector.dispatch()

    def send_path(self, offer=None, number=1, hand_back=False, **fields):
        path = DrawnPath(points=(1.0, 0.0), backwards=(False,), hand_back=hand_back)
        self.reply("path", offer, number=number, path=path, **fields)

    def follow(self, seconds, offer=None, state="following", **fields):
        """The robot reports its path each second, and last of all in this state."""
        offer = offer or self.decisions[-1]
        fields = {"rover": offer.rover, "number": 1, **fields}
        report = PathReport(request_id=offer.request_id, lease_id=offer.id, **fields)
        for left_s in reversed(range(seconds)):
            self.wait(1)
            self.selector.paths.hear_report(replace(report, state="following" if left_s else state))
        self.selector.dispatch()

    def score(self, score=1.0, complete=True, offer=None):
        offer = offer or self.decisions[-1]
        self.selector.hear_score(
            Score(
                request_id=offer.request_id,
                rover=offer.rover,
                lease_id=offer.id,
                score=score,
                complete=complete,
            )
        )
        self.selector.dispatch()

    def recover(self, name, seconds=10.0, score=1.0, complete=True, **fields):
        self.ask(name, **fields)
        self.reply("accept")
        self.wait(seconds)
        self.score(score, complete)
        return self.outcomes[-1]

    @property
    def board(self):
        return replace(board_of(self.selector), selector_id="", serial=0, clock_s=0)

    @property
    def decisions(self):
        return [entry for entry in self.heard if isinstance(entry, Decision)]

    @property
    def outcomes(self):
        return [entry for entry in self.heard if isinstance(entry, Outcome)]
