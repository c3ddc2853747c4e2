"""The policy: it gives names their places, and takes a situation through the compiled steps."""

import copy
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from assist_selector.policies.adaptive.constants import (
    DEMANDS,
    MAX_INDICATORS,
    MAX_LEVELS,
    MAX_SPECIALITIES,
    Constants,
)
from assist_selector.policies.adaptive.difficulties import Difficulties
from assist_selector.policies.adaptive.event import learn, look
from assist_selector.policies.adaptive.evidence import Trust, no_evidence, trust_of
from assist_selector.policies.adaptive.indicators import NO_RESULT, IndicatorScores, Result
from assist_selector.policies.adaptive.outcomes import Record, unit_of
from assist_selector.policies.adaptive.reason import reason
from assist_selector.policies.adaptive.regression import Regression
from assist_selector.policies.adaptive.scale import Scale
from assist_selector.policies.adaptive.slots import Slots
from assist_selector.policies.adaptive.standing import (
    ASKED,
    DOUBT,
    EXPECTED_PACE,
    Standing,
    standing_of,
)
from assist_selector.policies.adaptive.terms import INDICATOR_KINDS, Kind, Layout
from assist_selector.policies.arrays import Array, grown
from assist_selector.policies.base import Appraisal, Lesson, Situation
from assist_selector.policies.modes import ModeModel
from assist_selector.policies.names import Names, Numbers, makes_sense, score_of

_REVIEW_SHARE, _REVIEW_AT_MOST = 4, 25  # A review follows each quarter more lessons, or so many.
_REWEIGH_EVERY = 5  # Lessons. Any longer, and it is slow to follow someone who changes.
_CAUSES = {
    Kind.TALENT: "their record",
    Kind.FORM: "recent form",
    Kind.SPECIALITY: "their skill at this task",
}
_Gist = tuple[str, float, list[tuple[str, dict[str, float]]]]  # A situation without its means.


@dataclass(slots=True)
class _View:
    """All that follows from a situation."""

    gist: _Gist
    numbers: Numbers
    seats: Array
    scale: Scale
    outlook: Array
    reading: Array
    shared: Array
    personal: Array
    forecast: Array


class Adaptive:
    def __init__(self, exploration: float, constants: Constants | None = None) -> None:
        self._exploration = exploration
        self._constants = constants = Constants(*map(float, constants or Constants()))
        self._names = Names()
        self._indicators, self._regression = IndicatorScores(constants), Regression(constants)
        self._levels, self._specialities = Slots(MAX_LEVELS - 1), Slots(MAX_SPECIALITIES)
        self._evidence = no_evidence()
        self._difficulties = Difficulties()
        self._modes = ModeModel()
        self._records: list[Record] = []
        self._demands = np.zeros(0)  # 1 for each indicator that is a side task's demand.
        self._turns = np.zeros((2, 0))
        self._lessons = self._review_at = 0
        self._last: Result = NO_RESULT
        self._latest: _View | None = None
        self._grown: Adaptive | None = None  # The latest copy with new names, until a lesson.

    @cached_property
    def _trust(self) -> Trust:
        """Not in `__init__`, so that checking a mission loads no machine code."""
        return trust_of(self._evidence)

    def __getstate__(self) -> dict[str, object]:
        """Readings that were only appraised are not stored."""
        return vars(self) | {"_latest": None, "_grown": None}

    def appraise(self, situation: Situation) -> Appraisal:
        if not situation.candidates:
            return Appraisal((), (), ())
        policy, view = self._view(situation)
        estimates, uncertainties, chances, _ = policy._standing(view, self._modes.gains(situation))
        return Appraisal(tuple(estimates), tuple(uncertainties), tuple(chances))

    def explain(self, situation: Situation, operator: str) -> str:
        policy, view = self._view(situation)
        gains, candidate = self._modes.gains(situation), list(situation.candidates).index(operator)
        return reason(
            Standing(*policy._standing(view, gains)),
            candidate,
            situation.task_type,
            int(policy._turns[ASKED, policy._names.operators[operator]]),
            any(record.total for record in policy._records),
            partial(policy._causes, view, gains, candidate),
        )

    def learn(self, lesson: Lesson) -> None:
        if not makes_sense(lesson):
            return
        knowing, view = self._view(lesson.situation)
        if knowing is not self:
            vars(self).update(vars(knowing))
        self._latest = self._grown = None
        task, difficulty, seats, _ = view.numbers
        seat, score = self._names.operators[lesson.operator], score_of(lesson)
        candidate, record = seats.index(seat), self._records[task]
        pace, merit = record.add(
            score,
            lesson.duration_s * math.exp(self._modes.gain_in(lesson)),
            view.outlook.item(EXPECTED_PACE, candidate),
            view.outlook.item(DOUBT, candidate),
            self._constants.outlier * self._trust.pace_noise,
        )
        self._modes.learn(lesson)
        last, self._last = self._last, (seat, pace, merit, bool(score))
        learn(
            self._indicators.smoothing,
            self._regression.posterior,
            self._evidence,
            self._turns,
            view.seats,
            view.reading,
            view.shared,
            view.personal,
            view.forecast,
            last,
            self._last,
            record.attempts > 1,
        )
        self._indicators.adopt(view.scale)
        self._difficulties.keep(task, difficulty)
        if (slot := self._levels.take_over(task, self._records)) is not None:
            self._regression.reset_shared(Kind.LEVEL, slot)
        if (slot := self._specialities.take_over(task, self._records)) is not None:
            self._regression.reset_shared(Kind.OWN_DIFFICULTY, slot)
            self._regression.reset_speciality(slot)
        if self._lessons >= self._review_at:
            self._review_at += min(max(self._lessons // _REVIEW_SHARE, 1), _REVIEW_AT_MOST)
        self._lessons += 1
        due = self._lessons >= self._review_at
        if due or self._lessons % _REWEIGH_EVERY == 0:
            self._trust = trust_of(self._evidence)
        if due:
            self._regression.review(self._trust)

    def _view(self, situation: Situation) -> tuple["Adaptive", _View]:
        """With the policy that has it: new names go into a copy, so that looking changes nothing.

        A situation is usually appraised, explained and learned in turn, so the last is kept.
        """
        gist = situation.task_type, situation.difficulty, list(situation.candidates.items())
        for policy in self, self._grown:
            if policy and policy._latest and policy._latest.gist == gist:
                return policy, policy._latest
        policy = self
        if not self._names.cover(situation):
            policy = self._grown = copy.copy(self)
            policy._admit(situation)
        view = policy._latest = policy._look(situation)
        return policy, view

    def _admit(self, situation: Situation) -> None:
        """It changes nothing in place, so a shallow copy may call it."""
        self._latest = self._grown = None
        self._indicators = copy.copy(self._indicators)
        self._regression = copy.copy(self._regression)
        names = self._names = self._names.including(situation)
        operators, read = len(names.operators), list(names.indicators)[:MAX_INDICATORS]
        values = np.array(names.numbers(situation)[-1], float)
        rows = values.reshape(len(situation.candidates), -1)
        self._indicators.resize(operators, rows[:, :MAX_INDICATORS])
        self._regression.resize(operators, Layout(len(names.tasks), len(read)))
        if len(names.tasks) > len(self._records):
            self._records = [*self._records, Record()]
        self._demands = np.array([name in DEMANDS for name in read], float)
        self._turns = grown(self._turns, (2, operators))

    def _look(self, situation: Situation) -> _View:
        task, difficulty, places, readings = numbers = self._names.numbers(situation)
        indicators, regression = self._indicators, self._regression
        seats, values = np.fromiter(places, np.int64), np.fromiter(readings, float)
        due = self._lessons >= self._review_at
        scale = indicators.review(seats, values, self._last) if due else indicators.scale
        seen = look(
            indicators.smoothing,
            scale,
            regression.posterior,
            self._trust,
            seats,
            values,
            (self._levels.of(task), self._specialities.of(task)),
            self._difficulties.steps(task, difficulty),
            self._constants.echo_calm,
            self._records[task].inflation,
            regression.strength,
        )
        kept = [(name, {**each}) for name, each in situation.candidates.items()]
        gist: _Gist = situation.task_type, situation.difficulty, kept
        return _View(gist, numbers, seats, scale, *seen)

    def _standing(self, view: _View, gains: Array) -> Any:
        """The fields of a `Standing`.

        People are compared as if all drove over perfect links, and `gains` are added back.
        """
        rows = standing_of(
            view.outlook,
            gains,
            view.shared,
            self._demands,
            self._hunch(),
            view.seats,
            self._turns,
            unit_of(self._records, view.numbers[0]),
            self._trust.noise,
            self._exploration,
            self._constants,
        )
        return rows.tolist()

    def _hunch(self) -> float:
        """Side tasks are expected to cost something, until results have had their say."""
        strength = self._constants.hunch / (1 + self._lessons / self._constants.hunch_lessons)
        return -strength * self._trust.noise

    def _causes(self, view: _View, means: Array, candidate: int) -> dict[str, float]:
        def edge(values: Array) -> Array:
            count = len(values)
            return ((values[candidate] - values.mean(axis=0)) * count / (count - 1)).tolist()

        layout, names = self._regression.layout, list(self._names.indicators)
        shared, personal = self._regression.weights(view.seats, self._trust)
        team = view.shared[:, layout.indicators : 2 * layout.indicators]
        known = self._indicators.known(view.seats[candidate], view.reading[candidate])
        levels = edge(team + view.shared[:, : layout.indicators])
        readings = [
            f"{'higher' if level > 0 else 'lower'} {name}" if there else f"the others' {name}"
            for name, level, there in zip(names, levels, known, strict=False)
        ]
        gains = defaultdict(
            float, zip(readings, edge(team * self._demands * self._hunch()), strict=True)
        )
        gains["their link and mode"] = math.expm1(edge(means))
        edges = edge(view.shared * shared) + edge(view.personal * personal)
        for (kind, number), gain in zip(layout.shared + layout.personal, edges, strict=True):
            if kind in (*INDICATOR_KINDS, Kind.SENSITIVITY):
                gains[readings[number]] += gain
            elif kind == Kind.ECHO and readings:
                gains[f"their recent {names[view.scale.echoes[number].argmax()]}"] += gain
            elif kind in _CAUSES:
                gains[_CAUSES[kind]] += gain
        return gains
