"""The course of one sitting: instructions, baseline, trials with breaks, and thanks."""

import math
from collections.abc import Collection

from assist_common.pose import Pose
from assist_common.records import Briefing, Plan, Reply, Subtask
from assist_common.states import Answer, Phase, SubtaskStatus
from assist_study.protocol.folder import Progress
from assist_study.protocol.model import Block, Protocol, Subject, Trial, subtask_id

FAREWELL_S = 20.0
SETTLE_S = 1.0  # For the rover to come to rest after it is placed.
PLACED_M, PLACED_RAD = 0.25, 0.1
# Each stage, with the phase that the subject sees.
_STAGES = {
    "instructions": Phase.INSTRUCTIONS,
    "baseline": Phase.BASELINE,
    "resting": Phase.BREAK,
    "rested": Phase.BREAK,
    "placing": Phase.TRIAL,
    "asking": Phase.TRIAL,
    "thanks": Phase.DONE,
    "over": Phase.DONE,
}
_CONTINUABLE = ("instructions", "rested", "thanks")


class Conductor:
    """It keeps nothing that the journals do not, so a restart goes on where it was.

    `earlier` has the trials finished in other sittings, and `progress` is that of this one.
    """

    def __init__(
        self, protocol: Protocol, subject: Subject, earlier: Collection[str], progress: Progress
    ) -> None:
        self._protocol, self._study, self._subject = protocol, protocol.study, subject
        self._earlier = set(earlier)
        self._now_s = self._since_s = 0.0
        self._placed_s: float | None = None
        self._astray_s = 0.0  # When the rover was last seen away from its start.
        self._index: int | None = None
        self._done = self._attempt = 0
        self._choose_trial(progress)
        if self._index is None:
            self._stage = "thanks"
        elif subtask_id(self._index) in progress.unanswered:
            self._stage, self._attempt = "asking", self._attempt - 1
        else:
            self._stage = "placing" if progress.attempts else "instructions"

    def advance(self, now_s: float, pose: Pose | None) -> tuple[float, ...] | None:
        """Let time pass. Returns the x, y and heading at which to place the rover, when due."""
        if not self._now_s or now_s < self._now_s:  # The clock has just begun, or begun again.
            self._since_s, self._placed_s = now_s, None
        self._now_s = now_s
        study = self._study
        timed = {
            "baseline": (study.baseline_s, "placing"),
            "resting": (study.break_s, "rested"),
            "thanks": (FAREWELL_S, "over"),
        }
        if not now_s:
            return None
        if self._stage in timed and now_s - self._since_s >= timed[self._stage][0]:
            self._enter(timed[self._stage][1])
        return self._place(pose) if self._stage == "placing" else None

    def hear_reply(self, reply: Reply) -> None:
        meant = (reply.operator, reply.answer, reply.lease_id)
        if meant == (self._subject.id, Answer.CONTINUE, self._step) and self._stage in _CONTINUABLE:
            self._enter({"instructions": "baseline", "rested": "placing"}.get(self._stage, "over"))

    def hear_progress(self, progress: Progress) -> None:
        """Once the request in hand is closed: the next trial, or the same one from its start."""
        if self._stage != "asking" or self._index is None:
            return
        before, name = self._index, subtask_id(self._index)
        if progress.attempts[name] < self._attempt or name in progress.unanswered:
            return
        self._choose_trial(progress)
        stretch = self._study.break_every_blocks * self._study.block_size
        if self._index is None:
            self._enter("thanks")
        elif stretch and self._index // stretch > before // stretch:
            self._enter("resting")
        else:
            self._enter("placing")

    def briefing(self) -> Briefing:
        block = Block()
        if _STAGES[self._stage] == Phase.TRIAL and self._index is not None:
            block = self._subject.blocks[self._index // self._study.block_size]
        return Briefing(
            step=self._step,
            phase=_STAGES[self._stage],
            text=self._text(),
            can_continue=self._stage in _CONTINUABLE,
            trials_done=self._done,
            trials=self._study.trials,
            lambda_a=block.lambda_a,
            lambda_w=block.lambda_w,
        )

    def plan(self, rover: str) -> Plan:
        """A subtask that has failed makes the task monitor ask for help at once."""
        subtask = Subtask(
            id=subtask_id(self._shown),
            name=f"Trial {self._shown + 1} of {self._study.trials}",
            task_type=self._trial.task_type,
            difficulty=float(self._trial.difficulty),
            status={
                "asking": SubtaskStatus.FAILED,
                "thanks": SubtaskStatus.RECOVERED,
                "over": SubtaskStatus.RECOVERED,
            }.get(self._stage, SubtaskStatus.QUEUED),
            attempt=self._attempt,
            goal=self._trial.goal,
            tolerance_m=self._trial.tolerance_m,
            timeout_s=self._study.help.recovery_limit_s,
            seed=self._trial.seed,
        )
        return Plan(rover=rover, subtasks=(subtask,), lap=1, finished=self._stage == "over")

    @property
    def _shown(self) -> int:
        return self._study.trials - 1 if self._index is None else self._index

    @property
    def _trial(self) -> Trial:
        return self._protocol.trials[self._shown]

    @property
    def _step(self) -> int:
        return 1 + self._done * len(_STAGES) + list(_STAGES).index(self._stage)

    def _choose_trial(self, progress: Progress) -> None:
        finished = self._earlier | progress.finished.keys()
        left = [index for index in range(self._study.trials) if subtask_id(index) not in finished]
        self._done = self._study.trials - len(left)
        self._index = left[0] if left else None
        self._attempt = progress.attempts[subtask_id(self._shown)] + bool(left)

    def _enter(self, stage: str) -> None:
        self._stage, self._since_s, self._placed_s = stage, self._now_s, None

    def _place(self, pose: Pose | None) -> tuple[float, ...] | None:
        start = self._trial.start
        if self._placed_s is None or not _is_at(pose, start):
            self._astray_s = self._now_s
            if self._placed_s is None or self._now_s - self._placed_s >= SETTLE_S:
                self._placed_s = self._now_s
                return start
        elif self._now_s >= max(self._since_s + self._study.gap_s, self._astray_s + SETTLE_S):
            self._enter("asking")
        return None

    def _text(self) -> str:
        lasts_s = self._study.baseline_s if self._stage == "baseline" else self._study.break_s
        left_s = max(math.ceil(lasts_s - (self._now_s - self._since_s)), 0)
        left = f"{left_s // 60}:{left_s % 60:02d}"
        welcome = f"Welcome back. You go on with trial {self._shown + 1}.\n\n" if self._done else ""
        return {
            "instructions": welcome + self._study.instructions,
            "baseline": f"Sit still and breathe as usual. Time left: {left}",
            "resting": f"Take a break. You can go on in {left}.",
            "rested": "Go on when you are ready.",
            "placing": "The next request is on its way.",
            "asking": "Accept the request. If you missed it, it comes again shortly.",
        }.get(self._stage, "That was the last trial. Thank you.")


def _is_at(pose: Pose | None, start: tuple[float, ...]) -> bool:
    return (
        pose is not None
        and math.dist((pose.x_m, pose.y_m), start[:2]) <= PLACED_M
        and abs(math.remainder(pose.yaw_rad - start[2], math.tau)) <= PLACED_RAD
    )
