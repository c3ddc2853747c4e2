"""The course of one sitting: consent, instructions, baseline, trials, questionnaires, thanks."""

import math
from collections.abc import Callable
from dataclasses import replace

from assist_common.pose import Pose
from assist_common.records import Briefing, Event, Plan, Reply, Sitting, Subtask
from assist_common.states import Answer, Phase, SubtaskStatus, option_of
from assist_study.protocol import schedule
from assist_study.protocol.conditions import instructions_for
from assist_study.protocol.events import Kind
from assist_study.protocol.folder import Progress
from assist_study.protocol.forms import (
    AGREE,
    ERASE,
    KEEP,
    LEAVING,
    REFUSE,
    STAY,
    Question,
    pages_of,
)
from assist_study.protocol.hindrances import News, hindrances
from assist_study.protocol.model import Block, Protocol, Team
from assist_study.protocol.placing import Placing
from assist_study.protocol.stages import CONTINUABLE, LAST, LASTS_S, Stage
from assist_tasks.registry import task_for

WATCHED_S = 6.0  # After so long with no word, the experimenter's page counts as closed.
MAX_NOTE, SHOWN_EVENTS = 1000, 30
_SHOWN = set(Kind) - {Kind.START, Kind.ANSWER, Kind.OFFER, Kind.VOID}


class Conductor:
    """What comes next follows from what is stored, so a restart goes on where it was.

    `read` gives the team's progress, with this sitting as the last. `log` stores an event.
    `erase` deletes what is stored of the team, once one of them has refused consent.
    """

    def __init__(
        self,
        protocol: Protocol,
        team: Team,
        part: schedule.Part,
        *,
        read: Callable[[], Progress],
        log: Callable[[Event], None],
        erase: Callable[[], None],
    ) -> None:
        self._protocol, self._study, self._part = protocol, protocol.study, part
        self._members = {member.id: member for member in team.members}
        self._read, self._store, self._erase = read, log, erase
        self._refused = False
        self._hindrances: dict[type, set[Event]] = {}
        self._now_s = self._since_s = 0.0
        self._placing: Placing | None = None
        self._watched_s = -math.inf
        self._progress = progress = read()
        self._log(Event(kind=Kind.START, text=part.policy))
        kinds = [event.kind for event in self._progress.latest]
        self._paused = progress.paused
        self._steps = dict.fromkeys(self._members, 1_000_000 * kinds.count(Kind.START))
        consent = f"{self._study.consent}\n\n{protocol.notice}"
        self._pages = {name: pages_of(consent) for name in self._members}
        self._ready: set[str] = set()
        self._passed = {Stage.INSTRUCTIONS, Stage.BASELINE} if progress.attempts else set()
        self._break_due = self._over = False
        self._coached = ""
        self._step, self._attempt = schedule.next_step(part, progress) or part.steps[-1], 0
        open_ = [step for step in part.steps if step.name in progress.unanswered]
        if open_ and not progress.leaving:
            self._step, self._attempt = open_[0], progress.attempts[open_[0].name]
            self._enter(Stage.ASKING)
        else:
            self._go_on()

    def advance(self, now_s: float, pose: Pose | None) -> tuple[float, ...] | None:
        """Let time pass. Returns the x, y and heading at which to place the rover, when due."""
        if not self._now_s or now_s < self._now_s:  # The clock has just begun, or begun again.
            self._since_s, self._placing = now_s, None
        self._now_s = now_s
        if now_s and self._left_s <= 0:
            self._leave()
        return self._place(pose) if now_s and self._stage is Stage.PLACING else None

    def hear_reply(self, reply: Reply) -> None:
        member = reply.operator
        if reply.lease_id != self._steps.get(member):
            return
        option, question = option_of(reply.answer), self._question(member)
        if question and option is not None and option < len(question.options):
            self._answer(member, question, option)
        elif reply.answer == Answer.CONTINUE and self._can_continue(member):
            self._ready.add(member)
            self._steps[member] += 1
            if self._ready == self._members.keys():
                self._leave()

    def hear_outcome(self) -> None:
        """Once the request in hand is closed: the next trial, or the same one from its start."""
        if self._stage is not Stage.ASKING:
            return
        self._progress = progress = self._read()
        before = self._step
        if progress.attempts[before.name] < self._attempt or before.name in progress.unanswered:
            return
        if scored := progress.finished.get(before.name):
            outcome = scored[1]
            said = f"{self._title}: score {outcome.score:.2f} in {outcome.duration_s:.1f} s"
            self._log(Event(operator=outcome.operator, kind=Kind.TRIAL, text=said))
        else:
            said = f"{self._title} was interrupted, so it does not count and is done again"
            self._log(Event(kind=Kind.INTERRUPTED, text=said, value=before.number))
            self._enter(Stage.AGAIN)
            return
        after, every = schedule.next_step(self._part, progress), self._study.break_every_blocks
        if after and every and before.block:
            self._break_due = (after.block - 1) // every > (before.block - 1) // every
        self._go_on()

    def hear_event(self, event: Event) -> None:
        """From the experimenter, or from a subject's console."""
        event = replace(event, text=event.text[:MAX_NOTE])
        if event.kind in (Kind.PAUSE, Kind.RESUME):
            if self._paused != (event.kind == Kind.PAUSE):
                self._paused = not self._paused
                self._log(event)
                self._reconsider()
        elif event.kind == Kind.REDO:
            self._redo(event)
        elif event.kind == Kind.WATCHING:
            self._watched_s = self._now_s
        elif event.kind == Kind.END:
            self._over |= self._stage.phase == Phase.DONE
        elif event.kind == Kind.LEAVE:
            if event.operator in self._members and self._stage.phase not in (
                Phase.CONSENT,
                Phase.DONE,
            ):
                self._log(replace(event, text="The subject pressed Leave the study"))
                self._go_on()
        elif event.kind == Kind.NOTE or event.kind not in list(Kind):
            self._log(event)

    def hear_state(self, news: News) -> None:
        before, now = self._hindrances.get(type(news), set()), hindrances(news)
        was_held, self._hindrances[type(news)] = self._held, now
        if any(event.kind == Kind.OFFERS_PAUSED for event in before ^ now):  # There is one pause.
            self.hear_event(Event(kind=Kind.PAUSE if now else Kind.RESUME))
        for event in sorted(before - now, key=repr):
            self._log(replace(event, kind=Kind.CLEARED, text=f"No longer so: {event.text}"))
        for event in sorted(now - before, key=repr):
            self._log(event)
        if self._held != was_held and self._stage is not Stage.THANKS:
            self._reconsider()

    def briefing(self, member: str) -> Briefing:
        block, phase = Block(), self._stage.phase
        if phase == Phase.TRIAL and self._step.block:
            block = self._members[member].blocks[self._step.block - 1]
        briefing = Briefing(
            step=self._steps[member],
            phase=phase,
            text=self._text(member),
            can_continue=self._can_continue(member),
            trials_done=self._progress.trials_done,
            trials=self._study.trials,
            lambda_a=block.lambda_a,
            lambda_w=block.lambda_w,
        )
        if asked := self._question(member):
            return replace(briefing, options=asked.options, low=asked.low, high=asked.high)
        return briefing

    def sitting(self) -> Sitting:
        shown = [event for event in self._progress.latest if event.kind in _SHOWN]
        return Sitting(
            subjects=tuple(self._members),
            phase=self._stage.phase,
            paused=self._paused,
            trials_done=self._progress.trials_done,
            trials=self._study.trials,
            block=self._step.block if self._stage.phase == Phase.TRIAL else 0,
            policy=self._part.policy if len(self._members) > 1 else "",
            redoable=tuple(self._redoable()),
            log=tuple(shown[-SHOWN_EVENTS:]),
        )

    def plan(self, rover: str) -> Plan:
        """A subtask that has failed makes the task monitor ask for help at once."""
        trial, status = self._step.trial, SubtaskStatus.QUEUED
        if self._stage is Stage.ASKING:
            status = SubtaskStatus.FAILED
        elif self._stage in LAST:
            status = SubtaskStatus.RECOVERED
        subtask = Subtask(
            id=self._step.name,
            name=self._title,
            task_type=trial.task_type,
            difficulty=float(trial.difficulty),
            status=status,
            attempt=self._attempt,
            goal=trial.goal,
            tolerance_m=trial.tolerance_m,
            timeout_s=self._study.help.recovery_limit_s,
            seed=trial.seed,
        )
        return Plan(rover=rover, subtasks=(subtask,), lap=1, finished=self._over)

    @property
    def _title(self) -> str:
        number = self._step.number
        return f"Trial {number} of {self._study.trials}" if number else "Practice"

    @property
    def _held(self) -> bool:
        return self._hindered(Kind.ABSENT, Kind.OFFERS_PAUSED)

    def _hindered(self, *kinds: Kind) -> bool:
        return any(event.kind in kinds for each in self._hindrances.values() for event in each)

    @property
    def _left_s(self) -> float:
        if self._stage is Stage.CLOSING and not self._watched:
            return 0.0
        baseline_s = 0.0 if self._part.is_practice else self._study.baseline_s
        lasts_s = LASTS_S | {Stage.BASELINE: baseline_s, Stage.RESTING: self._study.break_s}
        return lasts_s.get(self._stage, math.inf) - (self._now_s - self._since_s)

    @property
    def _watched(self) -> bool:
        return self._now_s - self._watched_s < WATCHED_S

    def _log(self, event: Event) -> None:
        if self._refused:
            return
        event = replace(event, stamp_s=event.stamp_s or self._now_s)
        self._store(event)
        if event.kind in list(Kind):
            self._progress = self._read()

    def _leave(self) -> None:
        self._passed.add(self._stage)
        if self._stage in (Stage.THANKS, Stage.LEFT) and self._watched:
            self._enter(Stage.CLOSING)  # The experimenter may still have notes to add.
        elif self._stage in LAST:
            self._over = True
        elif self._stage is Stage.RESTING:
            self._break_due = False
            self._enter(Stage.RESTED)
        else:
            self._coached = self._step.name if self._stage is Stage.COACHING else self._coached
            self._go_on()

    def _reconsider(self) -> None:
        """A trial in hand, and whatever waits for a subject, is left to end."""
        waits = self._stage is Stage.THANKS and not self._over
        if waits or self._stage in (Stage.BASELINE, Stage.PLACING, Stage.PAUSED):
            self._go_on()

    def _go_on(self) -> None:
        """With the next attempt in the plan, the task monitor withdraws a request that is open."""
        if step := schedule.next_step(self._part, self._progress):
            self._step, self._attempt = step, self._progress.attempts[step.name] + 1
        self._enter(self._next_stage(step))

    def _next_stage(self, step: schedule.Step | None) -> Stage:
        consents = self._progress.consents
        if self._refused or not all(consents.values()):
            return Stage.REFUSED
        if leaving := self._progress.leaving:
            return Stage.LEAVING if leaving.kind == Kind.LEAVE else Stage.LEFT
        if self._study.consent and self._members.keys() - consents.keys():
            return Stage.CONSENT
        if any(map(self._owed, self._members)):
            return Stage.QUESTIONNAIRE
        if step and Stage.INSTRUCTIONS not in self._passed:
            return Stage.INSTRUCTIONS
        if self._paused or (step and self._held):
            return Stage.PAUSED
        if step is None:
            return Stage.THANKS if self._part.is_last else Stage.INTERVAL
        if Stage.BASELINE not in self._passed:
            return Stage.BASELINE
        if self._break_due:
            return Stage.RESTING
        before = self._part.steps[max(self._part.steps.index(step) - 1, 0)]
        starts = not (step.number and before.number) or (
            step.number == 1 and self._protocol.practice
        )
        return Stage.COACHING if starts and self._coached != step.name else Stage.PLACING

    def _enter(self, stage: Stage) -> None:
        self._stage, self._since_s, self._placing = stage, self._now_s, None
        self._steps = {member: step + 1 for member, step in self._steps.items()}
        idle = self._members.keys() - set(self._part.asked)
        self._ready = idle if stage is Stage.COACHING else set()

    def _can_continue(self, member: str) -> bool:
        return self._stage in CONTINUABLE and member not in self._ready

    def _owed(self, member: str) -> schedule.OwedQuestion | None:
        owed = schedule.owed_questions(self._protocol, self._part, member, self._progress)
        return next(owed, None)

    def _question(self, member: str) -> Question | None:
        if self._stage is Stage.CONSENT and member not in self._progress.consents:
            page, *more = self._pages[member]
            return Question(text=page, choices=("Read on" if more else AGREE, REFUSE))
        if self._stage is Stage.LEAVING and (leaving := self._progress.leaving):
            return LEAVING if (leaving.kind, leaving.operator) == (Kind.LEAVE, member) else None
        if self._stage is Stage.QUESTIONNAIRE and (owed := self._owed(member)):
            return replace(owed.question, text=f"Question {owed.place}\n\n{owed.question.text}")
        return None

    def _answer(self, member: str, question: Question, option: int) -> None:
        self._steps[member] += 1
        if self._stage is Stage.QUESTIONNAIRE and (owed := self._owed(member)):
            self._log(Event(operator=member, kind=Kind.ANSWER, text=owed.key, value=option))
        elif question.options[option] in (REFUSE, ERASE):
            self._erase()
            self._refused = True
        elif question.options[option] == AGREE:
            self._log(Event(operator=member, kind=Kind.CONSENT, text=AGREE, value=1.0))
        elif kind := {KEEP: Kind.WITHDRAWN, STAY: Kind.STAY}.get(question.options[option]):
            self._log(Event(operator=member, kind=kind, text=question.options[option]))
        else:
            del self._pages[member][0]
        if self._refused or not any(map(self._question, self._members)):
            self._go_on()

    def _redoable(self) -> dict[int, str]:
        steps = (
            ()
            if self._over or (self._stage in LAST and self._stage is not Stage.THANKS)
            else self._part.steps
        )
        return {s.number: s.name for s in steps if s.number and s.name in self._progress.finished}

    def _redo(self, event: Event) -> None:
        if name := {float(n): name for n, name in self._redoable().items()}.get(event.value):
            self._log(replace(event, text=f"Trial {event.value:g}"))
            self._log(replace(event, kind=Kind.VOID, text=self._progress.mark(name)))
            self._reconsider()

    def _place(self, pose: Pose | None) -> tuple[float, ...] | None:
        if self._hindered(Kind.STOP, Kind.AWAY):  # The scene is not shown before it can be worked.
            self._placing = None
            return None
        self._placing = self._placing or Placing(self._step.trial.start)
        start = self._placing.due(self._now_s, pose)
        if self._placing.settled(self._now_s) and self._now_s >= self._since_s + self._study.gap_s:
            self._enter(Stage.ASKING)
        return start

    def _text(self, member: str) -> str:
        stage, step = self._stage, self._step
        if question := self._question(member):
            return question.text
        answered = stage in (Stage.CONSENT, Stage.QUESTIONNAIRE) or member in self._ready
        if answered and stage not in LAST:
            return "Please wait for the others."
        if stage is Stage.INSTRUCTIONS:
            again = f"Welcome back. You go on with trial {step.number}.\n\n"
            return (again if step.number > 1 else "") + instructions_for(
                self._study, self._part.condition
            )
        if stage is Stage.COACHING and step.number:
            return "Practice is over. From now on, every trial counts."
        if stage is Stage.COACHING:
            return f"{self._study.practice_instructions}\n\n{task_for(step.trial.task_type).advice}"
        left_s = math.ceil(min(max(self._left_s, 0), 86_400))
        return stage.text.format(left=f"{left_s // 60}:{left_s % 60:02d}")
