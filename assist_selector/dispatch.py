"""Which queued requests go to which free operators. It reads the state and changes nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from assist_common.mission.model import Mission
from assist_common.records import Candidate, Decision
from assist_common.states import Availability, Method, TicketState
from assist_selector.choice import Bid, Choice, choose, servable
from assist_selector.foresight import Wish, plan, time_left_s, times_of
from assist_selector.guard import EvenAppraisal
from assist_selector.policies.base import Situation
from assist_selector.state import MAX_WITHDRAWALS, OpenRequest, SelectorState

ASK_AGAIN_S = 10.0
AGEING_S = 30.0  # A request's weight grows by its priority in this time.
STARVING_S = 120.0  # Past this wait, the oldest request is served first, whatever its weight.
WITHDRAWALS_S = 30.0
MAX_BATCH = 8


class Dispatcher:
    def __init__(
        self, mission: Mission, state: SelectorState, now_s: float, steady_s: float
    ) -> None:
        self._mission = mission
        self._state = state
        self._now_s = now_s
        self._steady_s = steady_s
        self._active = state.active
        self._halted = state.halted
        busy = {case.operator for case in self._active}
        self._served = {case.request.rover for case in self._active}
        self._free = [
            name
            for name, operator in state.team.items()
            if name not in busy and operator.availability(now_s, steady_s) == Availability.FREE
        ]

    def obstacle(self, case: OpenRequest) -> str:
        """Why a queued request cannot be offered now; empty if it can."""
        request = case.request
        if self._state.paused:
            return "the mission is paused"
        if request.rover in self._halted:
            return "the robot is stopped"
        if request.rover not in self._state.rovers:
            return "the robot has left the mission"
        withdrawn_s = self._state.withdrawn_s[request.rover]
        if len(withdrawn_s) == MAX_WITHDRAWALS and self._now_s - withdrawn_s[0] < WITHDRAWALS_S:
            return "the robot keeps withdrawing its requests"
        if self._now_s >= case.opened_s + self._mission.help.request_timeout_s:
            return "nobody took it in time"
        if request.rover in self._served:
            return "the robot is being helped with another request"
        if self._room() <= 0:
            return "the mission has all the recoveries it asked for"
        if self._candidates(case):
            return ""
        if not any(c.qualified(request.task_type) for c in self._state.team.values()):
            return f"nobody is qualified for {request.task_type}"
        return "nobody qualified is free" if not case.passed_s else "waiting to ask again"

    def next_offers(self) -> list[Decision]:
        """The next batch of decisions, made together. Apply them before asking again."""
        if not self._free:
            return []
        ready: dict[str, OpenRequest] = {}
        for case in self._state.cases.values():  # Oldest first; one for each rover.
            if case.state == TicketState.QUEUED and not self.obstacle(case):
                ready.setdefault(case.request.rover, case)
        if not ready:
            return []
        cases = list(ready.values())
        if newcomer := self._newcomer(cases[0]):
            why = "a real operator's first request comes before any to simulated ones"
            return [self.forced_offer(cases[0], newcomer, Method.WELCOME, why)]
        waited_s, limits = self._now_s - cases[0].opened_s, self._mission.help
        if waited_s >= STARVING_S:
            cases = cases[:1]
        cases = sorted(cases, key=self._weight, reverse=True)[: min(MAX_BATCH, self._room())]
        allowed = {row: self._candidates(case) for row, case in enumerate(cases)}
        if limits.look_ahead and waited_s < min(STARVING_S, limits.request_timeout_s / 2):
            allowed = self._look_ahead(cases, allowed)
        if not allowed:
            return []
        bids = [self._bid(cases[row], names) for row, names in allowed.items()]
        cases = [cases[row] for row in allowed]
        rows = servable(bids) if len(bids) > 1 else [0]
        return self._policy_offers([cases[row] for row in rows], [bids[row] for row in rows])

    def forced_offer(self, case: OpenRequest, operator: str, method: Method, why: str) -> Decision:
        """An offer that the policy did not choose, with the policy's view for the record."""
        names = [name for name in self._state.team if name in {operator, *self._candidates(case)}]
        bid = self._bid(case, names)
        certain = replace(bid.appraisal, probabilities=[float(name == operator) for name in names])
        return replace(self._decision(case, bid, Choice(operator, certain)), method=method, why=why)

    def situation(self, task_type: str, difficulty: float, names: Sequence[str]) -> Situation:
        max_age_s = self._mission.help.indicator_max_age_s
        contexts = {name: self._state.team[name].context(self._now_s, max_age_s) for name in names}
        return Situation(task_type, difficulty, contexts)

    def _look_ahead(
        self, cases: Sequence[OpenRequest], allowed: dict[int, list[str]]
    ) -> dict[int, list[str]]:
        """What is left of `allowed`. It stays whole with a policy that gives no estimates."""
        team, waits_s = self._state.team, dict.fromkeys(self._free, 0.0) | self._busy_s()
        names = [name for name in team if name in waits_s]
        usual = list(self._state.difficulties.items())[:MAX_BATCH]
        wanted = [(case.request.task_type, case.request.difficulty) for case in cases]
        times_s = {}
        for task in dict.fromkeys([*wanted, *usual]):
            found = times_of(self._state.policy.appraise(self.situation(*task, names)))
            if found is None:
                return allowed
            times_s[task] = np.where([team[n].qualified(task[0]) for n in names], found, np.inf)
        wishes = []
        for row, (case, task) in enumerate(zip(cases, wanted, strict=True)):
            able = [n not in case.passed_s if waits_s[n] else n in allowed[row] for n in names]
            wishes.append(Wish(self._weight(case), np.where(able, times_s[task], np.inf)))
        served = plan(wishes, np.array([waits_s[n] for n in names]), [times_s[t] for t in usual])
        return {row: [names[column] for column in columns] for row, columns in served.items()}

    def _busy_s(self) -> dict[str, float]:
        """How long until each busy operator, who is not about to leave or rest, can be asked."""
        waits_s = {}
        for case in self._active:
            operator = self._state.team.get(case.operator)
            if case.decision is None or operator is None:
                continue
            if operator.availability(self._now_s, self._steady_s) == Availability.FREE:
                (view,) = (c for c in case.decision.candidates if c.operator == case.operator)
                left_s = time_left_s(view.estimate, self._now_s - case.offered_s)
                waits_s[case.operator] = left_s + operator.settings.min_gap_s
        return waits_s

    def _room(self) -> int:
        wanted = self._mission.recoveries
        return wanted - self._state.recoveries - len(self._active) if wanted else MAX_BATCH

    def _candidates(self, case: OpenRequest) -> list[str]:
        """Those not yet asked; failing that, those who let it go a while ago."""
        team = self._state.team
        names = [name for name in self._free if team[name].qualified(case.request.task_type)]
        return [name for name in names if name not in case.passed_s] or [
            name for name in names if self._now_s - case.passed_s[name] >= ASK_AGAIN_S
        ]

    def _newcomer(self, case: OpenRequest) -> str:
        team = self._state.team
        if not any(operator.simulated for operator in team.values()):
            return ""
        real = (name for name in self._candidates(case) if not team[name].simulated)
        return next((name for name in real if not team[name].ever_asked), "")

    def _weight(self, case: OpenRequest) -> float:
        priority = self._state.rovers[case.request.rover].priority * (case.request.priority or 1)
        return priority * (1 + max(self._now_s - case.opened_s, 0.0) / AGEING_S)

    def _bid(self, case: OpenRequest, names: Sequence[str]) -> Bid:
        situation = self.situation(case.request.task_type, case.request.difficulty, names)
        return Bid(situation, self._state.policy.appraise(situation), self._weight(case))

    def _policy_offers(self, cases: Sequence[OpenRequest], bids: Sequence[Bid]) -> list[Decision]:
        batch = self._state.decisions + 1
        choices = choose(bids, self._mission.seed, batch)
        offers: list[Decision] = []
        for case, bid, choice in zip(cases, bids, choices, strict=True):
            offer = self._decision(case, bid, choice)
            why = self._state.policy.explain(bid.situation, choice.operator)
            if spared := len(self._candidates(case)) - len(bid.situation.candidates):
                why = f"{spared} kept free for other requests; {why}"
            if len(bids) > 1:
                why = f"assigned together with {len(bids) - 1} more; {why}"
                offer = replace(
                    offer, id=batch + len(offers), method=Method.JOINT, batch_size=len(bids)
                )
            if isinstance(bid.appraisal, EvenAppraisal):
                offer = replace(offer, method=Method.FALLBACK)
                why = f"drawn evenly, as policy {self._mission.policy} failed"
            offers.append(replace(offer, why=why))
        return offers

    def _decision(self, case: OpenRequest, bid: Bid, choice: Choice) -> Decision:
        appraisal = choice.appraisal
        candidates = tuple(
            Candidate(
                operator=name,
                indicator_names=tuple(context),
                indicator_values=tuple(context.values()),
                estimate=float(appraisal.estimates[i]),
                uncertainty=float(appraisal.uncertainties[i]),
                probability=float(appraisal.probabilities[i]),
            )
            for i, (name, context) in enumerate(bid.situation.candidates.items())
        )
        return Decision(
            stamp_s=self._now_s,
            id=self._state.decisions + 1,
            request_id=case.request.id,
            rover=case.request.rover,
            task_type=case.request.task_type,
            difficulty=case.request.difficulty,
            operator=choice.operator,
            simulated=self._state.team[choice.operator].simulated,
            policy=self._mission.policy,
            method=Method.POLICY,
            candidates=candidates,
            lessons=self._state.lessons,
            batch=self._state.decisions + 1,
            batch_size=1,
            weight=bid.weight,
        )
