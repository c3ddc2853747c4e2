"""Which queued requests go to which free operators. It reads the state and changes nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from assist_common.mission.model import Mission
from assist_common.records import Candidate, Decision
from assist_common.request_key import RequestKey
from assist_common.states import Availability, Method, Way
from assist_selector.choice import Bid, Choice, choose, servable
from assist_selector.foresight import Wish, plan, time_left_s, times_of
from assist_selector.guard import EvenAppraisal
from assist_selector.lessons import telling
from assist_selector.open_request import OpenRequest
from assist_selector.policies.base import Means, Situation
from assist_selector.reach import Reach, wanted_modes
from assist_selector.state import MAX_MET, MAX_WITHDRAWALS, SelectorState

ASK_AGAIN_S = 10.0
AGEING_S = 30.0  # A request's weight grows by its priority in this time.
STARVING_S = 120.0  # Past this wait, the oldest request is served first, whatever its weight.
WITHDRAWALS_S = 30.0
MAX_BATCH = 8
_HOW = {Way.DRIVE: "by driving", Way.PATH: "by drawing a path", Way.ARM: "with the arm"}


class Dispatcher:
    def __init__(
        self, mission: Mission, state: SelectorState, reach: Reach, now_s: float, steady_s: float
    ) -> None:
        self._mission = mission
        self._state = state
        self._reach = reach
        self._now_s = now_s
        self._steady_s = steady_s
        self._active = state.active
        self._stopped = {stop.rover for stop in state.stops.held.values()}
        self._busy = busy = state.busy
        self._served = {case.request.rover for case in self._active}
        self._free = [
            name
            for name, operator in state.team.items()
            if name not in busy and operator.availability(now_s, steady_s) == Availability.FREE
        ]
        people = [name for name, operator in state.team.items() if not operator.simulated]
        self._newcomers = people if len(people) < len(state.team) else []
        self._known_candidates: dict[RequestKey, list[str]] = {}
        self._known_modes: dict[tuple[RequestKey, str], tuple[str, ...]] = {}
        self._known_contexts: dict[str, dict[str, float]] = {}
        self._known_means: dict[tuple[RequestKey, str], Means] = {}

    def obstacle(self, case: OpenRequest) -> str:
        """Why a queued request cannot be offered to a person now; empty if it can."""
        if hindrance := self.hindrance(case):
            return hindrance
        if self._now_s < case.held_until_s and not case.suggestion.source:
            return "the apprentice is looking at it"
        if newcomer := self.awaited(case):
            return f"waiting for {self._state.team[newcomer].settings.name or newcomer}"
        return "" if self._candidates(case) else self._why_nobody(case)

    def hindrance(self, case: OpenRequest) -> str:
        """Why no candidate at all can have it now."""
        request = case.request
        if self._state.paused:
            return "the mission is paused"
        if request.rover in self._stopped or "" in self._stopped:
            return "the robot is stopped"
        if request.rover not in self._state.rovers:
            return "the robot has left the mission"
        if self._reach.is_down(request.rover, self._steady_s):
            return "the robot's link is down"
        withdrawn_s = self._state.withdrawn_s[request.rover]
        if len(withdrawn_s) == MAX_WITHDRAWALS and self._now_s - withdrawn_s[0] < WITHDRAWALS_S:
            return "the robot keeps withdrawing its requests"
        if self._now_s >= case.opened_s + self._mission.help.request_timeout_s:
            return "nobody took it in time"
        if request.rover in self._served:
            return "the robot is being helped with another request"
        return "the mission has all the recoveries it asked for" if self._room() <= 0 else ""

    def awaited(self, case: OpenRequest) -> str:
        """A newcomer who is to have this request, but is still busy or has not come yet."""
        if not self._mission.help.wait_for_newcomers or self._newcomer(case):
            return ""
        for name in self._newcomers:
            operator = self._state.team[name]
            coming = operator.heard_s == -math.inf or name in self._busy
            if coming and self._is_new(name, case) and self._can(name, case):
                return name
        return ""

    def modes(self, case: OpenRequest, operator: str) -> tuple[str, ...]:
        if (pair := (case.key, operator)) not in self._known_modes:
            self._known_modes[pair] = self._reach.modes(case.request, operator, self._mission.help)
        return self._known_modes[pair]

    def bars(self, case: OpenRequest, operator: str) -> str:
        """What keeps this operator from some of the request's modes."""
        rover, limits = case.request.rover, self._mission.help
        leg = self._reach.between(operator, rover)
        bars = (self._reach.bar(mode, rover, leg, limits) for mode in wanted_modes(case.request))
        return ", and ".join(filter(None, bars))

    def next_offers(self) -> list[Decision]:
        """The next batch of decisions, made together. Apply them before asking again."""
        if not self._free:
            return []
        ready: dict[str, OpenRequest] = {}
        for case in self._state.queued:  # One for each rover.
            if not self.obstacle(case):
                ready.setdefault(case.request.rover, case)
        if not ready:
            return []
        cases = list(ready.values())
        for case in cases if self._newcomers else ():
            if newcomer := self._newcomer(case):
                why = "a newcomer's first requests come before any to simulated operators"
                return [self.forced_offer(case, newcomer, Method.WELCOME, why)]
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
        return self._decision(case, bid, Choice(operator, certain), method, why)

    def situation(self, task_type: str, difficulty: float, names: Sequence[str]) -> Situation:
        max_age_s = self._mission.help.indicator_max_age_s
        known = self._known_contexts
        for name in names:
            if name not in known:
                known[name] = self._state.team[name].context(self._now_s, max_age_s)
        return Situation(task_type, difficulty, {name: known[name].copy() for name in names})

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
            able = [
                n not in case.passed_s and self._can(n, case) if waits_s[n] else n in allowed[row]
                for n in names
            ]
            own_s = times_s[task]
            situation = self._situation(case, list(compress(names, able)))
            if situation.means:  # Their links and modes make a difference.
                if (found := times_of(self._state.policy.appraise(situation))) is None:
                    return allowed
                own_s = own_s.copy()
                own_s[able] = found
            wishes.append(Wish(self._weight(case), np.where(able, own_s, np.inf)))
        served = plan(wishes, np.array([waits_s[n] for n in names]), [times_s[t] for t in usual])
        return {row: [names[column] for column in columns] for row, columns in served.items()}

    def _busy_s(self) -> dict[str, float]:
        """How long until each busy operator, who is not about to leave or rest, can be asked."""
        waits_s = {}
        for case in self._busy.values():
            operator = self._state.team.get(case.operator)
            if case.decision is None or operator is None:
                continue
            if operator.availability(self._now_s, self._steady_s) == Availability.FREE:
                (view,) = (c for c in case.decision.candidates if c.operator == case.operator)
                left_s = time_left_s(
                    view.estimate, self._now_s - case.offered_s - case.earlier_free_s
                )
                waits_s[case.operator] = left_s + operator.settings.min_gap_s
        return waits_s

    def _room(self) -> int:
        wanted = self._mission.recoveries
        return wanted - self._state.recoveries - len(self._active) if wanted else MAX_BATCH

    def _suits(self, name: str, case: OpenRequest) -> bool:
        operator, request = self._state.team[name], case.request
        site = self._state.rovers[request.rover].site or ""
        return operator.qualified(request.task_type) and operator.serves(site)

    def _can(self, name: str, case: OpenRequest) -> bool:
        return self._suits(name, case) and bool(self.modes(case, name))

    def _candidates(self, case: OpenRequest) -> list[str]:
        """Those not yet asked; failing that, those who let it go a while ago."""
        if case.key not in self._known_candidates:
            names = [name for name in self._free if self._can(name, case)]
            self._known_candidates[case.key] = [
                name for name in names if name not in case.passed_s
            ] or [name for name in names if self._now_s - case.passed_s[name] >= ASK_AGAIN_S]
        return self._known_candidates[case.key]

    def _why_nobody(self, case: OpenRequest) -> str:
        request = case.request
        if not any(self._suits(name, case) for name in self._state.team):
            at = f" who serves {request.site}" if request.site else ""
            return f"nobody{at} is qualified for {request.task_type}"
        free = [name for name in self._free if self._suits(name, case)]
        if free and not any(self.modes(case, name) for name in free):
            return self.bars(case, free[0])
        asked = case.passed_s.keys() & self._state.team.keys()
        return "waiting to ask again" if asked else "nobody qualified is free"

    def _is_new(self, name: str, case: OpenRequest) -> bool:
        met = self._state.team[name].met
        if self._mission.help.wait_for_newcomers:
            return case.request.task_type not in met and len(met) < MAX_MET
        return not met

    def _newcomer(self, case: OpenRequest) -> str:
        new = (name for name in self._newcomers if self._is_new(name, case))
        return next((name for name in new if name in self._candidates(case)), "")

    def _means(self, case: OpenRequest, name: str) -> Means:
        """A request that names no modes is served by a path only where it cannot be by a drive."""
        request, pair = case.request, (case.key, name)
        if pair not in self._known_means:
            leg, modes = self._reach.between(name, request.rover), self.modes(case, name)
            if case.suggestion.path.points and Way.PATH in modes:
                modes = (Way.PATH,)
            modes = modes if request.modes else modes[:1]
            means = Means(modes[0], modes, leg.round_trip_s, leg.bits_per_s)
            self._known_means[pair] = self._state.modes.choose(request.task_type, name, means)
        return self._known_means[pair]

    def _how(self, case: OpenRequest, name: str) -> str:
        """The end of a decision's reason, if the mode needs one."""
        means = self._means(case, name)
        if means.mode == Way.PATH and case.suggestion.path.points:
            why = f"as the {case.suggestion.source} has suggested one"
        elif len(means.modes) > 1:
            why = self._state.modes.explain(case.request.task_type, name, means)
        elif means.mode != wanted_modes(case.request)[0]:
            why = f"as {self.bars(case, name)}"
        else:
            return ""
        return f"; {_HOW[Way(means.mode)]}, {why}"

    def _situation(self, case: OpenRequest, names: Sequence[str]) -> Situation:
        plain = self.situation(case.request.task_type, case.request.difficulty, names)
        means = telling({name: self._means(case, name) for name in names})
        return replace(plain, means=means) if means else plain

    def _weight(self, case: OpenRequest) -> float:
        priority = self._state.rovers[case.request.rover].priority * (case.request.priority or 1)
        return priority * (1 + max(self._now_s - case.opened_s, 0.0) / AGEING_S)

    def _bid(self, case: OpenRequest, names: Sequence[str]) -> Bid:
        situation = self._situation(case, names)
        return Bid(situation, self._state.policy.appraise(situation), self._weight(case))

    def _policy_offers(self, cases: Sequence[OpenRequest], bids: Sequence[Bid]) -> list[Decision]:
        batch = self._state.decisions + 1
        choices = choose(bids, self._mission.seed, batch)
        offers: list[Decision] = []
        for case, bid, choice in zip(cases, bids, choices, strict=True):
            method, why = Method.POLICY, self._state.policy.explain(bid.situation, choice.operator)
            if spared := len(self._candidates(case)) - len(bid.situation.candidates):
                why = f"{spared} kept free for other requests; {why}"
            if len(bids) > 1:
                method, why = Method.JOINT, f"assigned together with {len(bids) - 1} more; {why}"
            if isinstance(bid.appraisal, EvenAppraisal):
                method = Method.FALLBACK
                why = f"drawn evenly, as policy {self._mission.policy} failed"
            offer = self._decision(case, bid, choice, method, why)
            if len(bids) > 1:
                offer = replace(offer, id=batch + len(offers), batch_size=len(bids))
            offers.append(offer)
        return offers

    def _decision(
        self, case: OpenRequest, bid: Bid, choice: Choice, method: Method, why: str
    ) -> Decision:
        appraisal = choice.appraisal
        means = {name: self._means(case, name) for name in bid.situation.candidates}
        candidates = tuple(
            Candidate(
                operator=name,
                indicator_names=tuple(context),
                indicator_values=tuple(context.values()),
                estimate=float(appraisal.estimates[i]),
                uncertainty=float(appraisal.uncertainties[i]),
                probability=float(appraisal.probabilities[i]),
                mode=means[name].mode,
                modes=means[name].modes,
                round_trip_s=means[name].round_trip_s,
                bits_per_s=means[name].bits_per_s,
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
            method=method,
            why=why + self._how(case, choice.operator),
            candidates=candidates,
            lessons=self._state.lessons,
            batch=self._state.decisions + 1,
            batch_size=1,
            weight=bid.weight,
            mode=means[choice.operator].mode,
        )
