"""SIGKILL the processes of a real mission at seeded random moments, and check the books."""

import json
import os
import random
import signal
import time
from collections import Counter
from dataclasses import dataclass, field, replace

from assist_common import topics
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.team import Operator
from assist_common.records import HelpRequest, Outcome
from assist_selector.journal import FILE_NAME, read_journal
from support import wire

ROUTER = "control_router_rover_1"
VICTIMS = ("selector", ROUTER, "task_monitor_rover_1", "physio_bridge", "console", "recorder")
PATIENCE_S = 300
_SETTLE_S = 1.1  # What a dead process had already sent has arrived by then.


@dataclass
class Findings:
    kills: Counter = field(default_factory=Counter)
    during_lease: int = 0
    comebacks_s: list = field(default_factory=list)
    stops_s: list = field(default_factory=list)
    requests: int = 0
    outcomes: int = 0
    decisions: int = 0


class Campaign:
    def __init__(self, rig, seed, speed):
        self.findings = Findings()
        self._rig, self._random = rig, random.Random(seed)
        self._alive_s, self._announced, self._requests = {}, {}, set()
        self._wheels, self._board = (False, 0.0), None
        wire.subscribe(rig.node, topics.DIAGNOSTICS, self._hear_diagnostics)
        wire.subscribe(rig.node, topics.PRESENCE, self._hear_presence)
        wire.subscribe(rig.node, topics.WHEELS.of("rover_1"), self._hear_wheels)
        wire.subscribe(rig.node, topics.BOARD, lambda board: setattr(self, "_board", board))
        wire.subscribe(rig.node, topics.REQUESTS, lambda request: self._requests.add(request.id))
        wire.subscribe(rig.node, topics.OUTCOMES, self._hear_outcome)
        mission = read_mission(default_mission_path())
        onlooker = Operator(id="you", qualifications=())  # Has a console, and is never asked.
        mission = replace(mission, operators=(*mission.operators, onlooker))
        self._run = rig.start_run(
            *("--recoveries", 100_000, "--seed", seed, "--speed", speed),
            mission=mission,
            env={"QT_QPA_PLATFORM": "offscreen"},
        )

    def kill(self, count):
        self._wait(lambda: self._board and self._board.tickets, "the first failure")
        for name in self._random.sample(VICTIMS * -(-count // len(VICTIMS)), count):
            self._wait(lambda name=name: name in self._alive_s, f"{name} to start")
            self._pause(self._random.uniform(0, 2))
            self._kill(name)

    def finish(self):
        """Every request ends, and what was announced is what was stored, learned once."""
        self._wait(lambda: self._board.recoveries, "a recovery")
        pending = set(self._requests)
        self._wait(lambda: pending <= self._closed(self._announced.values()), "requests to end")
        self._run.process.send_signal(signal.SIGINT)
        assert self._rig.wait_for_exit(self._run) == 130, self._run.output
        assert self._run.descendants() == []
        entries = list(read_journal(self._rig.out / FILE_NAME))
        stored = {entry.id: entry for entry in entries if isinstance(entry, Outcome)}
        for number, outcome in self._announced.items():
            assert replace(stored[number], stamp_s=0) == replace(outcome, stamp_s=0)
        asked = [entry.id for entry in entries if isinstance(entry, HelpRequest)]
        assert len(asked) == len(set(asked))
        ended = [outcome.decision_id for outcome in stored.values() if outcome.decision_id]
        assert len(ended) == len(set(ended))
        lessons = [outcome.lesson for outcome in stored.values() if outcome.lesson]
        assert lessons == list(range(1, len(lessons) + 1))
        self.findings.requests, self.findings.outcomes = len(pending), len(stored)
        self._replay()
        return self.findings

    def _replay(self):
        """The bag alone, from a recorder that was killed too, reproduces every decision."""
        replay = self._rig.assist("replay", self._rig.out / "bag", "--json")
        assert self._rig.wait_for_exit(replay) == 0, replay.output
        result = json.loads(replay.output[replay.output.index("{") :])
        assert result["reproduced"] == result["decisions"] > 0
        self.findings.decisions = result["decisions"]

    def _kill(self, name):
        if name == ROUTER:
            self._wait(lambda: self._wheels[0], "the rover to drive")
        self.findings.during_lease += any(t.state == "leased" for t in self._board.tickets)
        victim = self._run.pids()[name]
        killed_s = time.monotonic()
        os.kill(victim, signal.SIGKILL)
        if name == ROUTER:
            self._wait(lambda: not self._wheels[0], "the wheels to stop")
            self.findings.stops_s.append(max(self._wheels[1] - killed_s, 0.0))
        self._wait(
            lambda: (
                self._alive_s[name] > killed_s + _SETTLE_S
                and self._run.pids().get(name, victim) != victim
            ),
            f"{name} to come back",
        )
        self.findings.kills[name] += 1
        self.findings.comebacks_s.append(time.monotonic() - killed_s)

    def _wait(self, condition, what):
        def met():
            assert self._run.process.poll() is None, self._run.output
            return condition()

        self._rig.wait_until(met, what, PATIENCE_S)

    def _pause(self, seconds):
        end_s = time.monotonic() + seconds
        self._wait(lambda: time.monotonic() >= end_s, "a pause")

    @staticmethod
    def _closed(outcomes):
        return {outcome.request_id for outcome in outcomes if outcome.final}

    def _hear_diagnostics(self, diagnostics):
        for status in diagnostics.status:
            self._alive_s[status.name.removeprefix("/")] = time.monotonic()

    def _hear_presence(self, presence):
        if presence.operator == "you":
            self._alive_s["console"] = time.monotonic()

    def _hear_wheels(self, twist):
        self._wheels = bool(twist.linear.x or twist.angular.z), time.monotonic()

    def _hear_outcome(self, outcome):
        assert self._announced.setdefault(outcome.id, outcome) == outcome
