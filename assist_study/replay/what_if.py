"""Would another policy have done better? Estimates from the probabilities that a run logged."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from assist_common.seeds import generator
from assist_selector.guard import GuardedPolicy
from assist_selector.lessons import situation_of
from assist_selector.policies.base import Policy
from assist_selector.policies.registry import make_policy
from assist_server.runs.log import RunLog
from assist_study.replay.estimators import Array, Estimate, effective_size, mean_of, weighted_mean
from assist_study.replay.history import FORCED, Batch, Learned, history, run_info
from assist_study.replay.rerun import Rerun

MIN_EFFECTIVE_N = 30
MAX_UNSUPPORTED = 0.02
NEVER = 1e-4  # A logged probability below this supports nothing.
EXPLORATIONS = (0.3, 1.0)
WORTH_KNOWING = 0.05  # The smallest gain, as a share of the mean reward.
_Z = 1.96


@dataclass(frozen=True)
class SuggestedRun:
    """A run that would pin the unbiased estimate to `within` score per second, either way."""

    exploration: float
    choices: int
    hours: float
    within: float


@dataclass(frozen=True)
class PolicyEstimate:
    """One other policy. `gain` is its doubly robust estimate less what the run earned.

    `unsupported` is the share of its choices that the recorded policy would never have made.
    `refusal` says why the log cannot judge it without a model, and is empty if it can.
    """

    policy: str
    replay: Estimate
    snips: Estimate
    doubly_robust: Estimate
    gain: Estimate
    unsupported: float
    refusal: str
    model_based: Estimate = field(default_factory=Estimate)
    model_gain: Estimate = field(default_factory=Estimate)
    remedies: tuple[SuggestedRun, ...] = ()

    @property
    def verdict(self) -> str:
        return "unknown" if self.refusal else _verdict(self.gain)

    @property
    def model_verdict(self) -> str:
        return "unknown" if math.isnan(self.model_gain.value) else _verdict(self.model_gain)


@dataclass(frozen=True)
class WhatIf:
    events: int
    recorded: Estimate
    prospects: tuple[PolicyEstimate, ...]

    def ranking(self) -> list[str] | None:
        """Best first, with `recorded` for the run itself; None if the log cannot support one."""
        if any(prospect.refusal for prospect in self.prospects):
            return None
        gains = {"recorded": 0.0} | {p.policy: p.gain.value for p in self.prospects}
        return sorted(gains, key=lambda name: -gains[name])


@dataclass(frozen=True)
class _Event:
    chosen: int
    logged: Array
    reward: float
    predicted: Array


def what_if(log: RunLog, policies: Mapping[str, Callable[[], Policy]]) -> WhatIf:
    """Events are the policy's own choices whose outcome was learned from."""
    events = _events(log)
    rewards = np.array([event.reward for event in events.values()])
    rerun = Rerun(log, events)
    prospects = [_prospect(name, make, log, events, rerun) for name, make in policies.items()]
    return WhatIf(len(events), weighted_mean(rewards, np.ones(len(events))), tuple(prospects))


def _verdict(gain: Estimate) -> str:
    return "better" if gain.low > 0 else "worse" if gain.high < 0 else "unclear"


def _events(log: RunLog) -> dict[int, _Event]:
    """The reward model sees only the past, which keeps the doubly robust terms unbiased."""
    rewards = {o.decision_id: o.reward for o in log.outcomes.values() if o.lesson}
    model, best, events = make_policy("adaptive"), 0.0, {}
    for step in history(log):
        if isinstance(step, Learned):
            model.learn(step.lesson)
            best = max(best, step.lesson.productivity)
            continue
        for decision in step.decisions:
            names = [candidate.operator for candidate in decision.candidates]
            if decision.id in rewards and decision.method not in FORCED:
                estimates = np.asarray(model.appraise(situation_of(decision)).estimates, float)
                events[decision.id] = _Event(
                    names.index(decision.operator),
                    np.array([candidate.probability for candidate in decision.candidates]),
                    rewards[decision.id],
                    np.nan_to_num(estimates).clip(0, best),
                )
    return events


def _prospect(
    name: str, make: Callable[[], Policy], log: RunLog, events: Mapping[int, _Event], rerun: Rerun
) -> PolicyEstimate:
    if not events:
        none = Estimate()
        return PolicyEstimate(
            name, none, none, none, none, 0.0, "the log has no choice with an outcome"
        )
    wished: list[tuple[_Event, Array]] = []
    policy, seed = GuardedPolicy(name, make()), run_info(log).seed
    for step in history(log):
        if isinstance(step, Batch):
            wishes = _wishes(policy, step, seed)
            wished += [(events[n], wish) for n, wish in wishes.items() if n in events]
        else:
            policy.learn(step.lesson)
    rows = [_terms(event, wish) for event, wish in wished]
    rewards, weights, direct, errors, second_moment, unsupported = np.array(rows).T
    # Heavy weights are rare, so those seen can overstate the size that their spread allows.
    size = min(effective_size(weights), len(rows) / max(float(second_moment.mean()), 1.0))
    robust = direct + weights * errors
    noise = float(np.mean(errors**2))
    prospect = PolicyEstimate(
        name,
        _replay(GuardedPolicy(name, make()), log, events, seed),
        weighted_mean(rewards, weights, size),
        mean_of(robust, size, noise * float(second_moment.mean())),
        mean_of(robust - rewards, size, noise * float(second_moment.mean() - 1)),
        float(unsupported.mean()),
        policy.fault or _refusal(size, float(unsupported.mean())),
    )
    if policy.fault:
        return prospect
    modelled = rerun.estimate(lambda: GuardedPolicy(name, make()))
    prospect = replace(prospect, model_based=modelled.value, model_gain=modelled.gain)
    if not prospect.refusal or math.isnan(modelled.gain.value) or not rewards.any():
        return prospect
    within = max(abs(modelled.gain.value), WORTH_KNOWING * float(rewards.mean()))
    stamps_s = [log.decisions[number].stamp_s for number in events]
    pace_s = (max(stamps_s) - min(stamps_s)) / (len(events) - 1)
    remedies = (_remedy(wished, share, noise, within, pace_s) for share in EXPLORATIONS)
    return replace(prospect, remedies=tuple(remedies))


def _remedy(
    wished: Sequence[tuple[_Event, Array]], share: float, noise: float, within: float, pace_s: float
) -> SuggestedRun:
    """The estimate's variance is about the noise's, times the mean squared weight, over n."""
    squared = np.mean([np.sum(w**2 / ((1 - share) * e.logged + share / len(w))) for e, w in wished])
    choices = math.ceil(squared * max(MIN_EFFECTIVE_N, noise * (_Z / within) ** 2))
    return SuggestedRun(share, choices, choices * pace_s / 3600, within)


def _wishes(policy: Policy, batch: Batch, seed: int) -> dict[int, Array]:
    """By decision id, the probabilities that the selector would have had with this policy."""
    choices = zip(batch.decisions, batch.choices(batch.bids(policy), seed), strict=True)
    return {d.id: np.asarray(choice.appraisal.probabilities, float) for d, choice in choices}


def _terms(event: _Event, wish: Array) -> tuple[float, ...]:
    possible = event.logged >= NEVER
    return (
        event.reward,
        wish[event.chosen] / max(event.logged[event.chosen], NEVER),
        float(wish @ event.predicted),
        event.reward - event.predicted[event.chosen],
        np.sum(wish[possible] ** 2 / event.logged[possible]),
        np.sum(wish[~possible]),
    )


def _replay(policy: Policy, log: RunLog, events: Mapping[int, _Event], seed: int) -> Estimate:
    """Rejection sampling: the policy learns only from the events that it keeps.

    With m the largest target / logged ratio of an event, the event is kept with probability w / m,
    so kept choices follow the policy. A kept event counts m times, as 1 in m like it is kept.
    """
    rng = generator(seed, "replay")
    weights = dict.fromkeys(events, 0.0)
    for step in history(log):
        if isinstance(step, Learned):
            if step.decision_id == 0 or weights.get(step.decision_id):
                policy.learn(step.lesson)
            continue
        for number, wish in _wishes(policy, step, seed).items():
            if event := events.get(number):
                ratios = wish / np.maximum(event.logged, NEVER)
                if rng.random() * ratios.max() < ratios[event.chosen]:
                    weights[number] = float(ratios.max())
    rewards = np.array([event.reward for event in events.values()])
    return weighted_mean(rewards, np.array(list(weights.values())))


def _refusal(size: float, unsupported: float) -> str:
    if unsupported > MAX_UNSUPPORTED:
        return f"{unsupported:.0%} of its choices had no chance under the recorded policy"
    if size < MIN_EFFECTIVE_N:
        return f"the effective sample size is {size:.1f}, below {MIN_EFFECTIVE_N}"
    return ""
