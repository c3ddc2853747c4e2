"""Robots that fail often, and people who help and stop them, each side a participant of its own.

Times are on the steady clock.
"""

import math
import random
import threading
import time
from dataclasses import dataclass, replace
from functools import partial

import rclpy
from geometry_msgs.msg import Twist
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image

from assist_common import topics
from assist_common.records import (
    Board,
    Command,
    HelpRequest,
    Presence,
    Release,
    Reply,
    Score,
    Stop,
    Stops,
)
from assist_common.stops.rules import SUPERVISOR, includes
from assist_common.stops.sender import StopSender
from assist_selector.client.requester import Requester
from support import wire

TICK_S = 0.1
PROGRAM = "plc"


class Side:
    def __init__(self, name, domain, seed):
        context = rclpy.Context()
        context.init(domain_id=domain, initialize_logging=False)
        self.node = rclpy.create_node(name, context=context, start_parameter_services=False)
        self.random = random.Random(f"{name} {seed}")
        self.busy = True  # While so, it starts new requests or stops.
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self.thread = threading.Thread(target=self._spin, daemon=True)
        self._open = True

    def close(self):
        self._open = False
        self.thread.join()
        self.node.context.try_shutdown()

    def _spin(self):
        while self._open:
            self._executor.spin_once(timeout_sec=0.1)


class Robots(Side):
    """Autonomy always wants to drive. Each robot asks again soon after its request has ended."""

    def __init__(self, rovers, domain, seed):
        super().__init__("robots", domain, seed)
        self.speeds = {rover: [] for rover in rovers}  # When each cmd_vel came, and its speed.
        self.asked, self.ended, self.announced = [], [], []
        node = self.node
        send = {
            HelpRequest: wire.publisher(node, topics.REQUESTS),
            Score: wire.publisher(node, topics.SCORES),
        }
        self._send = lambda record: send[type(record)](record)
        self._requesters = [self._requester(rover) for rover in rovers]
        self._autonomy, self.blind = [], 0
        self._cameras = [wire.publisher(node, topics.CAMERA.of(rover)) for rover in rovers]
        for rover in rovers:
            wire.publisher(node, topics.ODOM.of(rover))  # This makes it the base, and no loop.
            drive = topics.CMD_VEL.of(rover)
            wire.subscribe(node, drive, partial(self._hear_speed, rover))
            self._autonomy.append(wire.publisher(node, replace(drive, name=f"{rover}/nav")))
        wire.subscribe(node, topics.BOARD, self._hear_board)
        wire.subscribe(node, topics.OUTCOMES, self._hear_outcome)
        wire.every(node, TICK_S, self._tick)
        wire.every(node, 0.5, lambda: [each.repeat() for each in self._requesters])
        self.thread.start()

    @property
    def waiting(self):
        return sum(each.request is not None for each in self._requesters)

    def _requester(self, rover):
        def judge(_ticket):
            return self.random.random(), self.random.random() < 0.8

        return Requester(rover, send=self._send, judge=judge, on_end=self.ended.append)

    def _hear_speed(self, rover, twist):
        self.speeds[rover].append((time.monotonic(), twist.linear.x))

    def _hear_board(self, board):
        for each in self._requesters:
            each.hear_board(board, time.time())

    def _hear_outcome(self, outcome):
        self.announced.append(outcome)
        for each in self._requesters:
            each.hear_outcome(outcome)

    def _tick(self):
        forward = Twist()
        forward.linear.x = 0.5
        picture = Image(height=2, width=2, step=2, encoding="mono8", data=b"\x80" * 4)
        for publish in [] if self.blind else self._cameras:
            publish(picture)
        for publish, requester in zip(self._autonomy, self._requesters, strict=True):
            publish(forward)
            chance = self.random.random()
            if requester.request is None and self.busy and chance < 0.07:
                self.asked.append(name := f"q{len(self.asked)}")
                requester.ask(HelpRequest(id=name, rover=requester.rover, task_type="docking"))
            elif requester.request and chance < 0.1:
                requester.finish(time.time())


@dataclass
class MadeStop:
    stop: Stop
    made_s: float
    confirmed_s: dict  # By rover: when its router first said that this stop holds it.
    released_s: float = math.inf


class People(Side):
    """Operators accept most offers and drive. They, the supervisor and a program stop robots.

    While `playing`, they also publish what would free every robot if it were not a recording.
    """

    def __init__(self, rovers, operators, domain, seed):
        super().__init__("people", domain, seed)
        self.stops = []
        self.board_s = -math.inf
        self.routed_s = dict.fromkeys(rovers, -math.inf)  # When its router last knew the stops.
        self._rovers, self._operators, self._tickets = rovers, operators, ()
        self._releases, self._ticks = [], 0
        self.keeps_to_itself = False  # It lifts no stop that it did not make.
        self.playing, self._recording, self.listed = False, [], ()
        node = self.node
        self._send = {
            kind: wire.publisher(node, topic)
            for kind, topic in (
                (Stop, topics.STOP),
                (Release, topics.RELEASE),
                (Board, topics.BOARD),
                (Stops, topics.STOPS),
                (Reply, topics.REPLIES),
                (Presence, topics.PRESENCE),
            )
        }
        self._drive = {r: wire.publisher(node, topics.OPERATOR_COMMAND.of(r)) for r in rovers}
        owners = (SUPERVISOR, operators[0])
        self._senders = {each: StopSender(each, self._say, time.monotonic) for each in owners}
        wire.subscribe(node, topics.BOARD, self._hear_board)
        wire.subscribe(node, topics.STOPS, self._hear_stops)
        for rover in rovers:
            wire.subscribe(node, topics.SAFETY.of(rover), self._hear_safety)
        wire.every(node, TICK_S, self._tick)
        self.thread.start()

    @property
    def in_force(self):
        return [made for made in self.stops[-200:] if made.released_s == math.inf]

    def _say(self, record):
        if isinstance(record, Release) and record not in self._releases[-2:]:
            self._releases.append(record)
        self._send[type(record)](record)

    def _hear_board(self, board):
        if board.stamp_s:
            self._tickets, self.board_s = board.tickets, time.monotonic()
            self._recording.append(Board(selector_id=board.selector_id, serial=board.serial))

    def _hear_stops(self, stops):
        if not stops.stamp_s:
            return
        self.listed = stops.stops
        self._recording.append(replace(stops, stamp_s=0.0))
        for sender in self._senders.values():
            sender.hear_stops(stops)

    def _hear_safety(self, safety):
        if safety.knows_stops:
            self.routed_s[safety.rover] = time.monotonic()
        for sender in self._senders.values():
            sender.hear_safety(safety)
        for made in self.in_force:
            if includes(safety.stops, made.stop):
                made.confirmed_s.setdefault(safety.rover, time.monotonic())

    def _tick(self):
        self._ticks += 1
        for ticket in self._tickets:
            lease = {"lease_id": ticket.lease_id}
            if ticket.state == "offered":
                answer = "decline" if ticket.lease_id % 10 == 0 else "accept"
                self._say(Reply(operator=ticket.operator, answer=answer, **lease))
            elif ticket.state == "leased":
                command = Command(sender=ticket.operator, sequence=self._ticks, drive=-1, **lease)
                self._drive[ticket.request.rover](replace(command, stamp_s=time.time()))
        if self._ticks % 4 == 0:
            for operator in self._operators:
                self._say(Presence(operator=operator, available=True))
        for sender in self._senders.values():
            self._stop_or_release(sender)
            sender.tick()
        self._run_program()
        if self.playing:
            self._play()
        if self._releases and self.random.random() < 0.02:  # As a network that delays might.
            self._send[Release](self.random.choice(self._releases))

    def _play(self):
        """One of this service's own messages, and one of another's with the same stops."""
        other = {"selector_id": "another service", "serial": 10**9 + self._ticks}
        old = self._recording[:-100]
        for record in (*self.random.sample(old, min(len(old), 1)), Board(**other)):
            self._say(record)
        self._say(Stops(lifted=self.listed, **other))

    def _run_program(self):
        """It stops a robot by the plainest message, and lifts that stop as it is listed."""
        own = next((made for made in self.in_force if made.stop.owner == PROGRAM), None)
        listed = tuple(stop for stop in self.listed if stop.owner == PROGRAM)
        if own and not includes(listed, own.stop):
            self._say(own.stop)
        elif own and (self.random.random() < 0.03 or not self.busy):
            own.released_s = time.monotonic()
        elif listed and not own:
            self._say(Release(sender=PROGRAM, stops=listed))
        elif not own and self.busy and self.random.random() < 0.02:
            stop = Stop(owner=PROGRAM, rover=self.random.choice(self._rovers))
            self.stops.append(MadeStop(stop, time.monotonic(), {}))
            self._say(stop)

    def _stop_or_release(self, sender):
        wanted = [made.stop for made in self.in_force]
        left = [s for s in self.listed if s.owner == sender.owner and not includes(wanted, s)]
        if left and not (
            sender.releasing or self.keeps_to_itself
        ):  # A console gives a release up after a while.
            sender.release(left, time.time())
        own = next((made for made in self.in_force if made.stop.owner == sender.owner), None)
        chance = self.random.random()
        if own and (chance < (0.02 if own.stop.rover else 0.05) or not self.busy):
            own.released_s = time.monotonic()
            sender.release([own.stop], time.time())
        elif not own and self.busy and chance < 0.05:
            everyone = sender.owner == SUPERVISOR and self.random.random() < 0.2
            made_s = time.monotonic()
            sender.stop("" if everyone else self.random.choice(self._rovers), time.time())
            self.stops.append(MadeStop(sender.unstored[-1], made_s, {}))
