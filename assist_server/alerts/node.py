"""Alerts, the audit log and the ledger, apart from the selector so that none holds up an offer."""

import json
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.bus.reader import Source
from assist_common.durable import replace_file
from assist_common.errors import InputError, RefusedError
from assist_common.mission.model import Mission
from assist_common.readers import Readers, battery
from assist_common.records import Instruction, Receipt, RoverInfo, Safety
from assist_common.sensors import Battery
from assist_common.settings import parse, unparse
from assist_common.standard import ERROR, OK, WARN
from assist_common.states import Action
from assist_data.output import disk_trouble
from assist_server.alerts.courier import Courier
from assist_server.alerts.destinations import destinations_of
from assist_server.alerts.escalator import Escalator
from assist_server.alerts.events import Event, Memory
from assist_server.audit import witness
from assist_server.audit.log import audit_of
from assist_server.ledger.keeper import Keeper
from teleop_ui.supervisor.overview import AS_SUPERVISOR

FILE_NAME = "escalation.json"
MAX_RECEIPTS = 100
MAX_NAME = 100


class EscalationNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._saved = self._load()
        console = host.setting("console_url", "", "The console's address, for alerts' links.")
        escalator = Escalator(self.mission, self._saved, self.bus.steady_s, console)
        self._escalator = escalator
        self._couriers: dict[str, Courier] = {}
        self._shown: dict[str, tuple[Event, str]] = {}
        self._receipts: dict[str, Receipt] = {}  # An order is repeated until it is answered.
        self._answer = self.bus.publisher(topics.RECEIPTS)
        self.bus.subscribe(topics.BOARD, escalator.hear_board)
        self.bus.subscribe(topics.OUTCOMES, lambda o: escalator.hear_outcome(o, self.now_s()))
        self.bus.subscribe(topics.STOPS, escalator.hear_stops)
        self.bus.subscribe(topics.LINKS, escalator.hear_links)
        self._witness = witness.Witness(audit_of(self))
        for topic in witness.TOPICS:
            self.bus.subscribe(topic, self._witness.hear)
        self.bus.subscribe(topics.INSTRUCTIONS, self._hear_instruction)
        complain = partial(self.complain, "the record of requests")
        self._keeper = Keeper(self.bus, self.out, complain, always=self.service)
        self._robots = Readers(self.bus, self._hear_robot)
        self.reload(self.mission)
        self.bus.every(0.25, self._tick)

    def reload(self, mission: Mission) -> None:
        escalator = self._escalator
        before = escalator.settings if self._couriers else None
        escalator.reload(mission)
        self._keeper.reload(mission)
        self._witness.simulated = {each.id for each in mission.operators if each.simulated}
        self._robots.follow(_sources(mission))
        if escalator.settings != before:
            for name, courier in self._couriers.items():
                courier.close()
                self.diagnose(name, OK, "nothing has failed")
            queues = [escalator.unsent] if escalator.settings.webhook else []
            pairs = zip(
                destinations_of(escalator.settings), queues + escalator.notices, strict=True
            )
            self._couriers = {each.name: Courier(each, queue) for each, queue in pairs}

    def close(self) -> None:
        for courier in self._couriers.values():
            courier.close()
        self._save()
        self._keeper.close()

    def _hear_robot(self, news: Safety | Battery, robot: str) -> None:
        if isinstance(news, Battery):
            self._escalator.hear_battery(news, robot)
        else:
            self._escalator.hear_safety(news)
            self._witness.hear(news)

    def _hear_instruction(self, order: Instruction) -> None:
        if order.action != Action.ACKNOWLEDGE:
            return
        if not (order.id and order.id in self._receipts):
            refusal, who = "", order.sender.removesuffix(AS_SUPERVISOR)[:MAX_NAME]
            try:
                self._escalator.acknowledge(order.request_id, order.rover, who or "somebody")
            except RefusedError as error:
                refusal = str(error)
            self._save()
            self._receipts = dict([*self._receipts.items()][-MAX_RECEIPTS:])
            self._receipts[order.id] = Receipt(
                stamp_s=self.now_s(),
                id=order.id,
                sender=order.sender,
                action=order.action,
                refusal=refusal,
            )
        self._answer(self._receipts[order.id])

    def _tick(self) -> None:
        trouble = self.pulse.trouble() if self.service else ""  # A run ends, or says so itself.
        self._escalator.tick(self.now_s(), disk=disk_trouble(self.out), trouble=trouble)
        self._show()
        self._save()  # Before it is sent, so that a repeat after a crash has the same id.
        for name, courier in self._couriers.items():
            courier.tick(time.monotonic())
            self.diagnose(
                name, ERROR if courier.problem else OK, courier.problem or "nothing has failed"
            )

    def _show(self) -> None:
        acknowledged, before = self._escalator.acknowledged, self._shown
        alerts = self._escalator.alerts
        self._shown = {name: (event, acknowledged.get(name, "")) for name, event in alerts.items()}
        for name in before.keys() - alerts.keys():
            self.diagnose(name, OK, "nothing to escalate")
        for name, (event, who) in self._shown.items():
            if before.get(name) != (event, who):
                text = f"{event.text} (acknowledged by {who})" if who else event.text
                self.diagnose(name, WARN if who else ERROR, text, event.rover, event.event)

    def _load(self) -> Memory:
        try:
            return parse(Memory, json.loads((self.out / FILE_NAME).read_bytes()))
        except FileNotFoundError:
            return Memory()
        except (OSError, ValueError, InputError) as error:
            self.complain("its file", f"{FILE_NAME}: {error}; events may be repeated or lost")
            return Memory()

    def _save(self) -> None:
        matters = self.service or self._couriers or self._escalator.acknowledged
        if matters and (memory := self._escalator.memory) != self._saved:
            try:
                replace_file(self.out / FILE_NAME, json.dumps(unparse(memory)).encode(), 0o600)
                self._saved = memory
            except OSError as error:
                self.complain(
                    "its file", f"{FILE_NAME}: {error.strerror}; a restart may lose events"
                )


def _sources(mission: Mission) -> Iterator[tuple[Source | topics.Topic[Any], str]]:
    for robot in mission.rovers:
        yield topics.SAFETY.of(robot.id), robot.id
        if robot.battery_topic:
            yield battery(RoverInfo(battery_topic=robot.battery_topic)), robot.id
