"""Runs the side tasks, and reports how much of the operator they take."""

import math
from collections.abc import Callable

from assist_common.records import Board, Samples
from teleop_ui.operator.distractors import Distractors
from teleop_ui.operator.situation import Situation

SAMPLE_PERIOD_S = 1.0


class SideTaskSampler:
    def __init__(
        self, situation: Situation, tasks: Distractors, send: Callable[[Samples], None]
    ) -> None:
        self._situation, self._tasks, self._send = situation, tasks, send
        self._ticked_s, self._sampled_s = situation.steady_s(), -math.inf

    def tick(self) -> None:
        """Outside a study a rate of zero reports nothing, so another source may feed the name."""
        situation, seat, tasks = self._situation, self._situation.seat, self._tasks
        now_s = situation.steady_s()
        step_s, self._ticked_s = now_s - self._ticked_s, now_s
        rates = seat.briefing or seat.member
        if rates is None or not (seat.available and seat.held) or situation.silent(Board):
            return
        for event in tasks.step(rates.lambda_a, rates.lambda_w, step_s):
            seat.report(event)
        if now_s - self._sampled_s < SAMPLE_PERIOD_S:
            return
        self._sampled_s = now_s
        for signal, task, value in (
            ("attention", tasks.inbox, tasks.attention),
            ("workload", tasks.tank, tasks.workload),
        ):
            if task or seat.briefing:
                self._send(Samples(stamp_s=situation.mission_s(), signal=signal, values=(value,)))
