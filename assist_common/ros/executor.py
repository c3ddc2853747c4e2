"""Runs a node's callbacks, on one thread, at a small share of what rclpy's executor costs.

That one works out afresh for each message what to wait for, and makes a task of each callback.
"""

import time
from collections import deque
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from assist_common.ros.bus import Sampler, Unserved

try:
    from rclpy.event_handler import EventHandler
except ImportError:  # Humble.
    from rclpy.qos_event import QoSEventHandler as EventHandler

ROUND_S = 0.005  # After so long, a topic's further messages wait for the timers.


class WaitSet:
    """The middleware's own. Make a new one when an entity comes or goes."""

    def __init__(
        self,
        node: Node,
        subscriptions: Collection[Any],
        timers: Collection[Any] = (),
        services: Collection[Any] = (),
    ) -> None:
        kinds = {"subscription": subscriptions, "timer": timers, "service": services}
        self._set = rclpy_implementation.WaitSet(
            len(subscriptions), 0, len(timers), 0, len(services), 0, node.context.handle
        )
        self._entities = {
            kind: {each.handle.pointer: (place, each) for place, each in enumerate(entities)}
            for kind, entities in kinds.items()
        }
        self._always = [
            (getattr(self._set, f"add_{kind}"), each.handle)
            for kind, entities in kinds.items()
            for each in entities
            if not isinstance(each.callback_group, Sampler)
        ]
        self._sampled = [each for each in subscriptions if isinstance(each.callback_group, Sampler)]

    def wait(self, timeout_s: float) -> None:
        self._set.clear_entities()
        for add, handle in self._always:
            add(handle)
        for each in self._sampled:
            if each.callback_group.can_execute(each):
                self._set.add_subscription(each.handle)
        self._set.wait(round(timeout_s * 1e9))

    def ready(self, kind: str) -> list[Any]:
        """After a wait, in the order in which they were given."""
        found = map(self._entities[kind].__getitem__, self._set.get_ready_entities(kind))
        return [each for _, each in sorted(found)]


class Executor(SingleThreadedExecutor):
    """Each round fires the timers that are due, and then takes the topics' messages in turn.

    A node with clients or actions, whose callbacks may be coroutines, is left to rclpy.
    With `pause_s`, a round begins so much later, unless the last one left something undone.
    """

    def __init__(self, node: Node, pause_s: float = 0.0) -> None:
        super().__init__(context=node.context)
        self._node, self._changed = node, True
        self._waiting: WaitSet | None = None
        self._round: deque[Callable[[], None]] = deque()
        self._pause_s, self._round_ends_s = pause_s, 0.0
        self.add_node(node)

    def wake(self) -> None:
        """A node calls this whenever it gains or loses an entity."""
        self._changed = True
        super().wake()

    def run_next(self, timeout_s: float) -> bool:
        """Runs one callback. False if none was ready in time."""
        if not self._round:
            if self._changed:
                self._changed, self._waiting = False, _wait_set(self._node)
            if not (waiting := self._waiting):
                return self._run_next_in_rclpy(timeout_s)
            behind = time.monotonic() > self._round_ends_s
            waiting.wait(timeout_s)
            if self._pause_s and not behind:
                time.sleep(self._pause_s)
            self._round_ends_s = time.monotonic() + ROUND_S
            for kind, serve in ("timer", _fire), ("subscription", self._hear), ("service", _answer):
                self._round.extend(partial(serve, each) for each in waiting.ready(kind))
        if not self._round:
            return False
        self._round.popleft()()
        return True

    def run_ready(self, slice_s: float) -> bool:
        """Never waits. False if the time was up before every ready callback had run."""
        until_s = time.monotonic() + slice_s
        while self.context.ok() and time.monotonic() < until_s:
            if not self.run_next(0.0):
                return True
        return False

    def _hear(self, subscription: Any) -> None:
        try:
            with subscription.handle:
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        except InvalidHandle:  # An earlier callback of this round has destroyed it.
            return
        if not taken:
            return
        subscription.callback(taken[0])
        if isinstance(subscription.callback_group, Sampler):
            subscription.callback_group.ending_execution(subscription)
        elif time.monotonic() < self._round_ends_s:
            self._round.append(partial(self._hear, subscription))

    def _run_next_in_rclpy(self, timeout_s: float) -> bool:
        for _ in range(1 if timeout_s else 2):  # With no wait, even a full round ends in a timeout.
            try:
                callback, _, _ = self.wait_for_ready_callbacks(timeout_sec=timeout_s)
            except TimeoutException:
                continue
            callback()
            callback.result()
            return True
        return False


def _wait_set(node: Node) -> WaitSet | None:
    actions = [w for w in node.waitables if not isinstance(w, EventHandler)]
    timers = [*node.timers]
    if actions or any(node.clients) or any(node.guards) or not timers:
        return None
    served = [each for each in node.subscriptions if not isinstance(each.callback_group, Unserved)]
    return WaitSet(node, served, timers, [*node.services])


def _fire(timer: Any) -> None:
    try:
        with timer.handle:
            if not timer.handle.is_timer_ready():  # It has been reset or cancelled meanwhile.
                return
            timer.handle.call_timer()
    except InvalidHandle:
        return
    timer.callback()


def _answer(service: Any) -> None:
    with service.handle:
        request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)
