"""Alerts and the audit log, apart from the selector so that neither can hold up an offer."""

import json
import time

from assist_common import topics
from assist_common.bus.part import Host, Part
from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.records import Safety
from assist_common.settings import parse, unparse
from assist_common.standard import ERROR, OK
from assist_data.output import disk_trouble
from assist_server.alerts.escalator import Escalator
from assist_server.alerts.events import Memory
from assist_server.alerts.webhook import Webhook
from assist_server.audit import witness
from assist_server.audit.log import audit_of

FILE_NAME = "escalation.json"


class EscalationNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._saved = self._load()
        self._escalator = escalator = Escalator(self.mission, self._saved, self.bus.steady_s)
        self._webhook = Webhook(escalator.unsent)
        self._shown: set[str] = set()
        self.bus.subscribe(topics.BOARD, escalator.hear_board)
        self.bus.subscribe(topics.OUTCOMES, lambda o: escalator.hear_outcome(o, self.now_s()))
        self.bus.subscribe(topics.STOPS, escalator.hear_stops)
        self._witness = witness.Witness(audit_of(self))
        for topic in witness.TOPICS:
            self.bus.subscribe(topic, self._witness.hear)
        self._routers = self.bus.branch()
        self.reload(self.mission)
        self.bus.every(0.25, self._tick)

    def reload(self, mission: Mission) -> None:
        self._escalator.reload(mission)
        self._witness.simulated = {each.id for each in mission.operators if each.simulated}
        self._routers.close()
        for robot in mission.rovers:
            self._routers.subscribe(topics.SAFETY.of(robot.id), self._hear_safety)

    def _hear_safety(self, safety: Safety) -> None:
        self._escalator.hear_safety(safety)
        self._witness.hear(safety)

    def close(self) -> None:
        self._save()

    def _tick(self) -> None:
        trouble = self.pulse.trouble() if self.service else ""  # A run ends, or says so itself.
        self._escalator.tick(self.now_s(), disk=disk_trouble(self.out), trouble=trouble)
        alerts = self._escalator.alerts
        for name in self._shown - alerts.keys():
            self.diagnose(name, OK, "nothing to escalate")
        for name, event in alerts.items():
            self.diagnose(name, ERROR, event.text, rover=event.rover, event=event.event)
        self._shown = set(alerts)
        self._save()  # Before it is sent, so that a repeat after a crash has the same id.
        address = self._escalator.settings.webhook
        if address:
            self._webhook.tick(address, time.monotonic())
        problem = self._webhook.problem if address else ""
        self.diagnose("the webhook", ERROR if problem else OK, problem or "nothing has failed")

    def _load(self) -> Memory:
        try:
            return parse(Memory, json.loads((self.out / FILE_NAME).read_bytes()))
        except FileNotFoundError:
            return Memory()
        except (OSError, ValueError, InputError) as error:
            self.complain("its file", f"{FILE_NAME}: {error}; events may be repeated or lost")
            return Memory()

    def _save(self) -> None:
        matters = self.service or self._escalator.settings.webhook
        if matters and (memory := self._escalator.memory) != self._saved:
            try:
                replace_file(self.out / FILE_NAME, json.dumps(unparse(memory)).encode())
                self._saved = memory
            except OSError as error:
                self.complain(
                    "its file", f"{FILE_NAME}: {error.strerror}; a restart may lose events"
                )
