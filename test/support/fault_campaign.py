"""Strike a service with faults, under scripted robots and people, and then check the books.

It changes the firewall and mounts a small disk, so `run` starts it in namespaces of its own.
"""

import json
import math
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from assist_bringup.processes.domain import domain_environment
from assist_common.records import HelpRequest, Outcome, Stop
from assist_common.stops.rules import SUPERVISOR, holds, includes
from assist_selector.journal import FILE_NAME, read_journal
from support.live_rig import Rig
from support.scripted_fleet import MadeStop, People, Robots
from support.selector_bench import make_mission

DOMAIN = 1
ROVERS, OPERATORS = ("r1", "r2", "r3", "r4"), ("a", "b", "c")
SELECTOR, ROUTER, PEOPLE, ROBOTS = "selector", "control_router", "people", "robots"
HANG_LIMIT_S = 5
EXPLAINED_S = 3.3
# Each kind, with its share of the faults. A router is taken to be on its robot.
KINDS = {
    ("kill", SELECTOR): 4,
    ("kill", ROUTER): 4,
    ("kill", "everything"): 1,
    ("hang", SELECTOR): 4,
    ("hang", ROUTER): 4,
    ("cut", (SELECTOR,), (ROUTER, PEOPLE, ROBOTS)): 2,
    ("cut", (PEOPLE,), (SELECTOR, ROUTER)): 2,
    ("cut", (ROUTER, ROBOTS), (SELECTOR, PEOPLE)): 2,
    ("cut", (PEOPLE,), (ROUTER,)): 1,
    ("cut", (PEOPLE,), (SELECTOR,)): 1,
    ("blind", "cameras"): 1,
    ("play", "a recording"): 2,
    ("fill", "everything"): 1,
}


def run(faults, seed):
    """The findings. A broken book raises; the caller judges the times."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    inside = [sys.executable, "-m", __name__, str(faults), str(seed)]
    command = [
        "unshare",
        "--net",
        "--mount",
        *user,
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
        *inside,
    ]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    return json.loads(printed.splitlines()[-1])


@dataclass
class Fault:
    kind: tuple
    began_s: float
    ended_s: float = math.inf
    leaked: bool = False

    def parts(self, one, other):
        sides = self.kind[1:] if self.kind[0] == "cut" else ((), ())
        return any(one in a and other in b for a, b in (sides, sides[::-1]))

    def downs(self, name):
        return self.kind[0] != "cut" and self.kind[1] in (name, "everything")


class Campaign:
    def __init__(self, rig, seed):
        self._rig, self._random = rig, random.Random(seed)
        self._faults, self._mends, self._during = [], [], Counter()
        rovers = [{"id": name, "autonomy_topic": f"{name}/nav"} for name in ROVERS]
        self._mission = rig.mission_file(make_mission(OPERATORS, rovers, policy="adaptive"))
        self._robots = Robots(ROVERS, DOMAIN, seed)
        self._ports = {ROBOTS: _ports(os.getpid())}
        self._people = People(ROVERS, OPERATORS, DOMAIN, seed)
        self._ports[PEOPLE] = _ports(os.getpid()) - self._ports[ROBOTS]
        self._serve()

    def strike(self, count):
        """Every kind comes up at the start. A third fall before the last has been mended."""
        deck = [kind for kind, share in KINDS.items() for _ in range(share)]
        kinds = self._random.sample(list(KINDS), len(KINDS))
        kinds += self._random.choices(deck, k=max(count - len(kinds), 0))
        for number, kind in enumerate(kinds[:count]):
            if not number or kind[0] == "fill" or self._random.random() > 1 / 3:
                self._wait_until_well()
            self._pause(self._random.uniform(0, 0.8))
            self._wait(self._find_processes, "the processes")
            self._during["request"] += bool(self._robots.waiting)
            self._during["stop"] += bool(self._people.in_force)
            self._faults.append(fault := Fault(kind, time.monotonic()))
            getattr(self, f"_{kind[0]}")(fault, *kind[1:])
        self._wait_until_well()

    def finish(self):
        self._robots.busy = self._people.busy = False
        self._wait(lambda: not (self._robots.waiting or self._people.in_force), "requests to end")
        since_s = time.monotonic()
        speeds = self._robots.speeds.values()
        self._wait(lambda: all(s[-1][0] > since_s and s[-1][1] for s in speeds), "all to drive on")
        self._service.process.send_signal(signal.SIGINT)
        assert self._rig.wait_for_exit(self._service) == 0, self._service.output
        self._robots.close()
        self._people.close()
        assert "Traceback" not in self._rig.logs(), self._rig.logs()
        return {
            "faults": Counter(fault.kind[0] for fault in self._faults),
            "during": self._during,
            **self._check_books(),
            **self._time_stops(),
            "cut_off_s": self._drove_on_s(lambda f: f.parts(SELECTOR, ROUTER) and not f.leaked),
            "blind_s": self._drove_on_s(lambda fault: fault.kind[0] == "blind", by_operator=True),
            "zero_s": max(self._waits_for_a_zero_s(), default=0),
        }

    def _serve(self):
        given = "--state", self._rig.out, "--domain", DOMAIN, "--hang-limit", HANG_LIMIT_S
        parts = "--only", "selector", "--only", "rover"
        self._service = self._rig.assist("serve", self._mission, *given, *parts)

    def _find_processes(self):
        self._pids = self._service.pids()
        return {SELECTOR, ROUTER} <= self._pids.keys()

    def _kill(self, fault, name):
        if name == "everything":
            self._kill_everything()
            self._serve()
        elif pid := self._service.pids().get(name):
            _signal(pid, signal.SIGKILL)
            self._wait(lambda: self._service.pids().get(name) != pid, f"another {name}")
        fault.ended_s = time.monotonic()

    def _kill_everything(self):
        for pid in [self._service.process.pid, *self._service.descendants()]:
            _signal(pid, signal.SIGKILL)
        self._service.process.wait()
        (self._rig.out / "pids.json").unlink(missing_ok=True)

    def _fill(self, fault, _):
        """Fill the disk, stop a robot by the command, kill everything, and only then make room."""
        filler, rover = self._rig.out / "filler", self._random.choice(ROVERS)
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(65536))
        self._people.keeps_to_itself = True
        command = self._rig.assist("stop", rover, "--state", self._rig.out, "--json")
        assert self._rig.wait_for_exit(command) == 0, command.output
        self._kill_everything()
        filler.unlink()
        stored = json.loads(command.output[command.output.index("{") :])["stops"]
        known = {made.stop.origin for made in self._people.stops}
        (stop,) = (
            Stop(**s) for s in stored if s["owner"] == SUPERVISOR and s["origin"] not in known
        )
        made = MadeStop(stop, time.monotonic(), {rover: time.monotonic()})
        self._serve()
        fault.ended_s = time.monotonic()
        self._wait_until_well()
        self._pause(0.5)
        assert includes(self._people.listed, stop)
        self._people.stops.append(made)
        self._people.keeps_to_itself = False

    def _blind(self, fault, _):
        self._robots.blind += 1
        self._mend_later(fault, lambda: setattr(self._robots, "blind", self._robots.blind - 1))

    def _play(self, fault, _):
        self._people.playing = True
        self._mend_later(fault, lambda: setattr(self._people, "playing", False))

    def _hang(self, fault, name):
        """Some last until the service kills the process, unless an earlier one's end wakes it."""
        pid = self._pids[name]
        _signal(pid, signal.SIGSTOP)
        if self._random.random() < 0.07 and not self._mends:
            self._wait(lambda: self._service.pids().get(name) != pid, f"another {name}")
            fault.ended_s = time.monotonic()
        else:
            self._mend_later(fault, lambda: _signal(pid, signal.SIGCONT))

    def _cut(self, fault, *sides):
        """It drops by port, so a process that starts meanwhile gets round it."""

        def ports():
            pids = self._service.pids()
            each = [[self._ports.get(n) or _ports(pids.get(n)) for n in side] for side in sides]
            return [{9}.union(*side) for side in each]

        def mend():
            fault.leaked = ports() != blocked
            _nft(f"delete table {table}")

        blocked = ports()
        a, b = (", ".join(map(str, side)) for side in blocked)
        table = f"ip cut{len(self._faults)}"
        rules = "".join(f"udp sport {{{x}}} udp dport {{{y}}} drop; " for x, y in ((a, b), (b, a)))
        _nft(f"table {table} {{ chain c {{ type filter hook input priority 0; {rules} }}; }}")
        self._mend_later(fault, mend)

    def _mend_later(self, fault, mend):
        lasts_s = math.exp(self._random.uniform(math.log(0.2), math.log(6)))
        self._mends.append((time.monotonic() + lasts_s, fault, mend))

    def _wait(self, condition, what):
        def met():
            assert self._robots.thread.is_alive() and self._people.thread.is_alive()
            for due in [due for due in self._mends if due[0] <= time.monotonic()]:
                self._mends.remove(due)
                due[2]()
                due[1].ended_s = time.monotonic()
            return condition()

        self._rig.wait_until(met, what)

    def _pause(self, duration_s):
        until_s = time.monotonic() + duration_s
        self._wait(lambda: time.monotonic() >= until_s, "a pause")

    def _wait_until_well(self):
        self._wait(lambda: not self._mends, "the fault's end")
        people, since_s = self._people, time.monotonic() + 0.1
        self._wait(lambda: min(people.board_s, *people.routed_s.values()) > since_s, "a recovery")

    def _check_books(self):
        """Each request ended once, what was announced is stored, and no lesson is repeated."""
        robots = self._robots
        entries = list(read_journal(self._rig.out / FILE_NAME))
        stored = {e.id: replace(e, stamp_s=0) for e in entries if isinstance(e, Outcome)}
        assert {replace(each, stamp_s=0) for each in robots.announced} == set(stored.values())
        for names in (
            [entry.id for entry in entries if isinstance(entry, HelpRequest)],
            [outcome.request_id for outcome in stored.values() if outcome.final],
            [outcome.request_id for outcome in robots.ended],
        ):
            assert sorted(names) == sorted(robots.asked)
        ended = [outcome.decision_id for outcome in stored.values() if outcome.decision_id]
        assert len(ended) == len(set(ended))
        lessons = [outcome.lesson for outcome in stored.values() if outcome.lesson]
        assert lessons == list(range(1, len(lessons) + 1))
        replay = self._rig.assist("replay", self._rig.out, "--json")
        assert self._rig.wait_for_exit(replay) == 0, replay.output
        result = json.loads(replay.output[replay.output.index("{") :])
        assert result["reproduced"] == result["decisions"] > 0
        return {
            "requests": len(robots.asked),
            "endings": Counter(outcome.ending for outcome in stored.values()),
            "lessons": len(lessons),
            "decisions": result["decisions"],
        }

    def _time_stops(self):
        """How long each robot still got a speed after a stop could first reach its router."""
        found = {"stops": len(self._people.stops), "held_s": [], "cut_off": 0, "broken": 0}
        cuts = [fault for fault in self._faults if fault.parts(PEOPLE, ROUTER)]
        for made in self._people.stops:
            from_s = made.made_s
            for cut in cuts:
                if cut.began_s - 0.1 <= from_s < cut.ended_s:
                    from_s = cut.ended_s
            found["cut_off"] += from_s > made.made_s
            for rover, speeds in self._robots.speeds.items():
                start, end = (bisect_left(speeds, (t,)) for t in (from_s, made.released_s))
                moved_s = [time_s for time_s, speed in speeds[start:end] if speed]
                if moved_s and holds(made.stop, rover):
                    found["held_s"].append(moved_s[-1] - from_s)
                    found["broken"] += moved_s[-1] > made.confirmed_s.get(rover, math.inf) + 0.1
                    if moved_s[-1] - from_s > 0.5:
                        self._explain(f"{made} moved {rover} until {moved_s[-1]}", from_s)
        return {**found, "held_s": max(found["held_s"], default=0)}

    def _drove_on_s(self, matters, by_operator=False):
        """The longest that a robot still got a speed during such a fault. Operators drive back."""
        moved_s = [0.0]
        for fault in filter(matters, self._faults):
            for speeds in self._robots.speeds.values():
                start, end = (bisect_left(speeds, (t,)) for t in (fault.began_s, fault.ended_s))
                moved = [
                    t for t, speed in speeds[start:end] if (speed < 0 if by_operator else speed)
                ]
                moved_s.append(moved[-1] - fault.began_s if moved else 0.0)
                if moved_s[-1] > EXPLAINED_S:
                    self._explain(f"drove on for {moved_s[-1]} s under {fault}", fault.began_s)
        return max(moved_s)

    def _waits_for_a_zero_s(self):
        """From each speed to the next command. A router that is down can send none."""
        downs = [fault for fault in self._faults if fault.downs(ROUTER)]
        for speeds in self._robots.speeds.values():
            for (first_s, speed), (next_s, _) in pairwise(speeds):
                if speed and not any(d.began_s < next_s and first_s < d.ended_s for d in downs):
                    if next_s - first_s > 0.5:
                        self._explain(f"no command from {first_s} to {next_s}", first_s)
                    yield next_s - first_s

    def _explain(self, what, time_s):
        near = [fault for fault in self._faults if abs(fault.began_s - time_s) < 10]
        print(what, *near, sep="\n  ", file=sys.stderr)


def _ports(pid):
    listing = subprocess.check_output(["ss", "-uanpH"], text=True).splitlines()
    return {int(re.search(r":(\d+)\s", line)[1]) for line in listing if f"pid={pid}," in line}


def _nft(rules):
    subprocess.run(["nft", rules], check=True, env={"PATH": os.environ["PATH"]})


def _signal(pid, number):
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def main(faults, seed):
    os.environ.update(domain_environment(DOMAIN))
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), DOMAIN)
        rig.out.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", rig.out], check=True)
        try:
            campaign = Campaign(rig, seed)
            campaign.strike(faults)
            print(json.dumps(campaign.finish()))
        finally:
            rig.close()
            subprocess.run(["umount", "--lazy", rig.out], check=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
