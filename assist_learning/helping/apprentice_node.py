"""The apprentice on the bus. It only suggests: the selector and the router decide what moves."""

import os
import subprocess
import sys
from dataclasses import replace
from typing import Any

from assist_common import readers, topics
from assist_common.bus.part import Host, Part
from assist_common.errors import InputError
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.mission.model import Mission
from assist_common.records import Board, HelpRequest, Outcome, Roster, RoverInfo, Suggestion
from assist_common.request_key import RequestKey, key_of
from assist_common.standard import ERROR, OK
from assist_common.states import TicketState, Way
from assist_learning.apprentice.policy import Apprentice
from assist_learning.helping import retraining
from assist_learning.helping.look import Look, nothing_for

MAX_LOOKS = 20  # At a time. Later requests go to people.
RETRAIN_AFTER, RETRAIN_S = 10, 600.0  # So many new recoveries, and so long since the last time.
FILMING_S = 10.0  # By when the recorder has stored the end of an episode.


class ApprenticeNode(Part):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._settings = self.mission.apprentice or ApprenticeSettings()
        self._apprentice: Apprentice | None = None
        self._load("it has learned nothing yet, so every request goes to a person")
        self._robots: dict[str, RoverInfo] = {}
        self._looks: dict[RequestKey, Look] = {}
        self._readers = readers.Readers(self.bus, self._hear)
        self._send = self.bus.publisher(topics.SUGGESTIONS)
        self._counted, self._due_s = 0, 0.0  # Recoveries since it last learned.
        self._trainer: subprocess.Popen[str] | None = None
        self.bus.subscribe(topics.ROSTER, self._hear_roster)
        self.bus.subscribe(topics.BOARD, self._hear_board)
        if self.service and self._settings.retrain:
            self.bus.subscribe(topics.OUTCOMES, self._hear_outcome)
            self.bus.every(1.0, self._retrain)

    def reload(self, mission: Mission) -> None:
        """The roster says which robots there are."""

    def close(self) -> None:
        if self._trainer:
            self._trainer.kill()
            self._trainer.communicate()

    def _load(self, without: str, news: str = "") -> None:
        try:
            self._apprentice = retraining.in_use(self.out, self._settings)
        except InputError as error:
            self.diagnose("model", ERROR, str(error))
        else:
            self.diagnose("model", OK, news or ("ready" if self._apprentice else without))

    def _hear_roster(self, roster: Roster) -> None:
        self._robots = {robot.id: robot for robot in roster.robots if robot.scan_topic}

    def _hear_board(self, board: Board) -> None:
        queued = (t.request for t in board.tickets if t.state == TicketState.QUEUED)
        drives = (each for each in queued if each.goal[1:] and not each.is_for_arm)
        requests = [each for each in drives if each.rover in self._robots]
        before, self._looks = self._looks, {}
        wanted: list[tuple[Any, RequestKey]] = []
        looking = 0
        for request in requests:
            key = key_of(request)
            look = before.get(key) or (self._begin(request) if looking < MAX_LOOKS else None)
            if look:
                self._looks[key] = look
            if look is None or look.suggestion:
                self._tell(look.suggestion if look and look.suggestion else nothing_for(request))
                continue
            robot, looking = self._robots[request.rover], looking + 1
            senses = readers.odometry(robot), readers.fixes(robot), readers.laser(robot)
            wanted += [(each, key) for each in (*senses, topics.SHAPE.of(robot.id))]
        self._readers.follow(wanted)

    def _begin(self, request: HelpRequest) -> Look | None:
        localised = bool(self._robots[request.rover].pose_topic)
        return Look(request, self._apprentice, localised=localised) if self._apprentice else None

    def _hear(self, news: Any, key: RequestKey) -> None:
        if (look := self._looks.get(key)) and look.suggestion is None:
            look.hear(news, self.bus.steady_s())
            if look.suggestion:
                self._tell(look.suggestion)

    def _tell(self, suggestion: Suggestion) -> None:
        self._send(replace(suggestion, stamp_s=self.now_s()))

    def _hear_outcome(self, outcome: Outcome) -> None:
        good = outcome.score >= self._settings.least_score and not outcome.source
        if good and outcome.mode in (Way.DRIVE, Way.PATH) and outcome.rover in self._robots:
            self._counted += 1
            if self._counted == RETRAIN_AFTER:
                self._due_s = max(self._due_s, self.bus.steady_s() + FILMING_S)

    def _retrain(self) -> None:
        """In a process of its own, which takes only the processor time that nothing else wants."""
        now_s, trainer = self.bus.steady_s(), self._trainer
        if trainer and trainer.poll() is not None:
            news, self._trainer = trainer.communicate()[0].strip(), None
            self.host.log(news)
            self._load("", news)
            if trainer.returncode:
                self.diagnose("model", ERROR, "retraining failed; its log says why")
        elif not trainer and self._counted >= RETRAIN_AFTER and now_s >= self._due_s:
            self._counted, self._due_s = 0, now_s + RETRAIN_S
            self._trainer = subprocess.Popen(
                [sys.executable, "-m", retraining.__name__, str(self.out)],
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
            )
