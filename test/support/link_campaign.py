"""Many robots, each behind a relay that delays, stalls, narrows and cuts; then check the books.

The agents, the gateway, the selector and their sockets are real. The people are scripted.
"""

import math
import random
import sys
import time
from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from assist_common import topics
from assist_common.records import Command, HelpRequest, Outcome, Release, Reply, Stop
from assist_common.stops.rules import SUPERVISOR, holds
from assist_common.stops.sender import StopSender
from assist_selector.journal import FILE_NAME, read_journal
from support.agent_rig import AgentRig, wait_until
from support.slow_link import SlowLink

KINDS = ("delay", "stall", "narrow", "cut", "outage")
TICK_S = 0.05
BURST_S = 1.2  # Operators drive for so long, and then send nothing for as long.


@dataclass
class Fault:
    kind: str
    began_s: float
    ends_s: float
    delay_s: float = 0.0


@dataclass
class MadeStop:
    stop: Stop
    until_s: float
    confirmed_s: dict = field(default_factory=dict)  # When a console would have said so.
    released_s: float = math.inf


class Victim:
    """Its autonomy always wants to go forwards. Operators drive it backwards."""

    def __init__(self, rig, name, rng):
        self.name, self.faults, self.commands_s, self.asks = name, [], [], []
        self.relay = SlowLink(rig.port)
        rig.callback(self.relay.close)
        self.robot = rig.robot(name, server=self.relay.url, log=lambda _: None)
        self.fault, self._rng = None, rng
        self._strike_s = time.monotonic() + rng.uniform(0, 3)
        self._scored = 0

    @property
    def waiting(self):
        return self._scored < len(self.asks)

    def work(self, busy):
        self.robot.autonomy(0.3)
        if self.waiting and self.asks[-1][1].done():
            self.robot.score(self.asks[-1][1].result(), self._rng.random())
            self._scored += 1
        elif busy and not self.waiting and self._rng.random() < 0.04:
            picture = b"\xff\xd8\xff" + bytes(20_000) if self._rng.random() < 0.2 else b""
            name = f"{self.name}_{len(self.asks)}"
            more = {"request_id": name, "picture": picture, "score_within_s": 3600}
            self.asks.append((name, self.robot.ask("docking", "scripted", **more)))

    def strike(self, now_s, allowed):
        """Whether a fault has begun."""
        relay, rng = self.relay, self._rng
        if self.fault and now_s >= self.fault.ends_s:
            relay.one_way_s, relay.bits_per_s, relay.refusing = 0.0, math.inf, False
            self.fault.ends_s, self.fault = time.monotonic(), None
            relay.flowing.set()
            self._strike_s = now_s + rng.uniform(0.1, 4)
        if self.fault or now_s < self._strike_s or not allowed:
            return False
        kind, lasts_s = rng.choice(KINDS), math.exp(rng.uniform(math.log(0.2), math.log(8)))
        self.fault = fault = Fault(kind, time.monotonic(), now_s + lasts_s)
        self.faults.append(fault)
        if kind == "delay":
            relay.one_way_s = fault.delay_s = math.exp(rng.uniform(math.log(0.05), math.log(2)))
        elif kind == "stall":
            relay.flowing.clear()
        elif kind == "narrow":
            relay.bits_per_s = rng.choice([8e3, 16e3, 64e3])
        else:
            relay.refusing = kind == "outage"
            relay.cut()
        return True

    def speeds(self, from_s, until_s):
        speeds = self.robot.speeds
        return speeds[bisect_left(speeds, (from_s,)) : bisect_left(speeds, (until_s,))]


class People:
    """They run on the thread of the rig's bus."""

    def __init__(self, rig, victims, rng):
        self.busy, self.stops, self.open_stops = True, [], []
        self._rig, self._victims, self._rng = rig, {v.name: v for v in victims}, rng
        bus, self._leased_s, self._ticks = rig.bus, {}, 0
        self._send = {Stop: bus.publisher(topics.STOP), Release: bus.publisher(topics.RELEASE)}
        self._reply = bus.publisher(topics.REPLIES)
        self._drive = {v.name: bus.publisher(topics.OPERATOR_COMMAND.of(v.name)) for v in victims}
        self._sender = StopSender(SUPERVISOR, lambda r: self._send[type(r)](r), time.monotonic)
        self._safeties = {}
        bus.subscribe(topics.STOPS, self._sender.hear_stops)
        for name in self._victims:
            bus.subscribe(topics.SAFETY.of(name), self._hear_safety)
        rig.call(bus.every, TICK_S, self._tick)

    def _hear_safety(self, safety):
        self._sender.hear_safety(safety)
        self._safeties[safety.rover] = safety, time.monotonic()
        self._note_confirmations([safety.rover])

    def _note_confirmations(self, rovers):
        for made in self.open_stops:
            for rover in rovers:
                if holds(made.stop, rover) and self._sender.confirmed(rover):
                    made.confirmed_s.setdefault(rover, time.monotonic())

    def _tick(self):
        now_s, self._ticks = time.monotonic(), self._ticks + 1
        for ticket in self._rig.boards[-1].tickets:
            self._serve(ticket, now_s)
        for made in [made for made in self.open_stops if now_s > made.until_s]:
            made.released_s = now_s
            self.open_stops.remove(made)
            self._sender.release([made.stop], time.time())
        if self.busy and self._rng.random() < 0.006 * len(self._victims):
            everyone = self._rng.random() < 0.3 / len(self._victims)
            self._stop("" if everyone else self._rng.choice([*self._victims]), now_s)
        self._sender.tick()

    def _stop(self, rover, now_s):
        if not any(made.stop.rover == rover for made in self.open_stops):
            self._sender.stop(rover, time.time())
            until_s = now_s + self._rng.uniform(0.2, 3)
            self.stops.append(made := MadeStop(self._sender.unstored[-1], until_s))
            self.open_stops.append(made)
            self._note_confirmations(self._victims)

    def _serve(self, ticket, now_s):
        lease, rover = ticket.lease_id, ticket.request.rover
        answer = partial(Reply, operator=ticket.operator, lease_id=lease)
        if ticket.state == "offered":
            self._reply(answer(answer="decline" if lease % 10 == 0 else "accept"))
        elif ticket.state == "leased":
            since_s = now_s - self._leased_s.setdefault(lease, now_s)
            if since_s > 1 + lease % 4:
                self._reply(answer(answer="finish"))
            elif since_s % (2 * BURST_S) < BURST_S:
                self._victims[rover].commands_s.append(time.monotonic())
                self._drive[rover](self._command(ticket, rover))

    def _command(self, ticket, rover):
        safety, heard_s = self._safeties.get(rover, (None, 0))
        return Command(
            stamp_s=time.time(),
            sender=ticket.operator,
            lease_id=ticket.lease_id,
            sequence=self._ticks,
            drive=-0.5,
            echo_s=safety.clock_s + time.monotonic() - heard_s if safety else 0.0,
        )


def run(folder, faults, robots, seed):
    """The findings. A broken book raises; the caller judges the times."""
    rng, operators = random.Random(seed), [f"p{number}" for number in range(robots)]
    patient = {"request_timeout_s": 3600, "look_ahead": False, "modes": ["drive"]}
    with AgentRig(folder, operators, help=patient) as rig:
        announced = rig.listen(topics.OUTCOMES)
        victims = [Victim(rig, f"r{number}", rng) for number in range(robots)]
        wait_until(lambda: all(victim.robot.connected for victim in victims), "all to join", 60)
        rig.attend(*operators)
        people, during = People(rig, victims, random.Random(seed)), Counter()

        def step(left):
            for victim in victims:
                victim.work(people.busy)
                if victim.strike(time.monotonic(), left > 0):
                    left -= 1
                    during["request"] += victim.waiting
                    during["stop"] += any(holds(m.stop, victim.name) for m in [*people.open_stops])
            time.sleep(0.1)
            return left

        while (faults := step(faults)) or any(victim.fault for victim in victims):
            pass
        people.busy = False

        def all_is_well():
            step(0)
            closed = sum(outcome.final for outcome in announced) >= sum(
                len(v.asks) for v in victims
            )
            driving = all(v.robot.speeds[-1][1] > 0 and not v.waiting for v in victims)
            return closed and driving and not people.open_stops

        wait_until(all_is_well, "every request to be scored, and all to drive on", 90)
    return {
        "faults": Counter(fault.kind for victim in victims for fault in victim.faults),
        "during": during,
        **_check_books(rig.out, victims, announced),
        **_time_motion(victims, people.stops),
    }


def _check_books(folder, victims, announced):
    """Each request was stored once and ended once, as its robot was told, with its score."""
    entries = list(read_journal(folder / FILE_NAME))
    asked = dict(ask for victim in victims for ask in victim.asks)
    outcomes = [entry for entry in entries if isinstance(entry, Outcome)]
    final = [outcome for outcome in outcomes if outcome.final]
    assert sorted(e.id for e in entries if isinstance(e, HelpRequest)) == sorted(asked)
    assert sorted(outcome.request_id for outcome in final) == sorted(asked)
    assert {outcome.id for outcome in announced} == {outcome.id for outcome in outcomes}
    for outcome in final:
        told = asked[outcome.request_id].result()
        assert (told.lease_id, told.operator) == (outcome.decision_id, outcome.operator)
        assert outcome.ending == "recovered", outcome
    lessons = [outcome.lesson for outcome in outcomes if outcome.lesson]
    assert lessons == list(range(1, len(lessons) + 1))
    endings = Counter(str(outcome.ending) for outcome in outcomes)
    return {"requests": len(asked), "endings": endings, "lessons": len(lessons)}


def _time_motion(victims, stops):
    broken, ended_s, late_s, cut_off_s, driven = 0, [0.0], [0.0], [0.0], 0
    for victim in victims:
        for made in stops:
            since_s = made.confirmed_s.get(victim.name, math.inf)
            broken += any(speed for _, speed in victim.speeds(since_s, made.released_s))
        for fault in (each for each in victim.faults if each.kind in ("stall", "outage")):
            speeds = victim.speeds(fault.began_s, fault.ends_s)
            rests_s = [at_s for at_s, speed in speeds if speed >= 0]
            before = victim.speeds(fault.began_s - 0.3, fault.began_s)
            if before and before[-1][1] < 0:
                ended_s.append(min(rests_s, default=fault.ends_s) - fault.began_s)
            cut_off_s += [at_s - fault.began_s for at_s, speed in speeds if speed]
        for at_s in (at_s for at_s, speed in victim.robot.speeds if speed < 0):
            delays_s = [f.delay_s for f in victim.faults if f.began_s < at_s < f.ends_s + f.delay_s]
            sent_s = victim.commands_s[bisect_right(victim.commands_s, at_s) - 1]
            late_s.append(at_s - sent_s - max(delays_s, default=0.0))
            driven += 1
            if late_s[-1] > 0.5:
                near = [fault for fault in victim.faults if fault.began_s < at_s < fault.ends_s + 9]
                print(f"{victim.name} was driven late at {at_s}, after {near}", file=sys.stderr)
    return {
        "stops": len(stops),
        "confirmed": sum(len(made.confirmed_s) for made in stops),
        "broken": broken,
        "driven": driven,
        "lost_while_driven": len(ended_s) - 1,
        "ended_s": max(ended_s),
        "late_s": max(late_s),
        "cut_off_s": max(cut_off_s),
    }
