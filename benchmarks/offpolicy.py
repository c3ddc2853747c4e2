"""Bias and coverage of `assist replay --policy`, against full tables where the truth is known.

Each log is made by letting one policy choose through the table of one team. The truth for another
policy is the productivity that its choices earn in the same table.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_common.records import Candidate, Decision, Outcome, RunInfo
from assist_data.table import read_table
from assist_selector.policies.base import Lesson, Policy, Situation, draw
from assist_selector.policies.registry import make_policy, policy_factory
from assist_server.runs.log import RunLog
from assist_study.cohorts import synthesize
from assist_study.evaluation.grid import Grid, grid_of
from assist_study.replay.what_if import what_if

COHORTS = ("paper", "specialists", "overload", "botched")
TEAM, EVENTS = 3, 150
# The recorded policy with its settings, and the other policy.
CASES = (
    ("random", {}, "linucb"),
    ("adaptive", {"exploration": 0.3}, "random"),
    ("adaptive", {}, "linucb"),
    ("adaptive", {}, "random"),
    ("linucb", {}, "random"),
)


def play(grid: Grid, policy: Policy, other: Policy, seed: int) -> tuple[RunLog, float, float]:
    """A log of `policy`, its true mean, and that of `other` choosing with the same lessons."""
    log = RunLog(Path(), RunInfo(seed=seed))
    rng = np.random.default_rng(seed)
    truths = []
    for event, rewards in enumerate(grid.productivity):
        known = {name: grid.known(event, place) for place, name in enumerate(grid.operators)}
        situation = Situation(grid.task_types[grid.tasks[event]], grid.difficulty[event], known)
        chances = policy.appraise(situation).probabilities
        truths.append(np.array([chances, other.appraise(situation).probabilities]) @ rewards)
        place = draw(chances, rng)
        at = event, place
        lesson = Lesson(situation, grid.operators[place], grid.score[at], grid.duration_s[at])
        log.add(_records(event + 1, lesson, list(chances)))
        policy.learn(lesson)
        other.learn(lesson)
    own, others = np.mean(truths, axis=0)
    return log, own, others


def _records(number: int, lesson: Lesson, chances: list[float]) -> tuple[Decision, Outcome]:
    situation = lesson.situation
    candidates = tuple(
        Candidate(
            operator=name,
            indicator_names=tuple(known),
            indicator_values=tuple(known.values()),
            probability=chance,
        )
        for (name, known), chance in zip(situation.candidates.items(), chances, strict=True)
    )
    decision = Decision(
        id=number,
        task_type=situation.task_type,
        difficulty=situation.difficulty,
        operator=lesson.operator,
        candidates=candidates,
        lessons=number - 1,
    )
    return decision, Outcome(
        id=number,
        decision_id=number,
        operator=lesson.operator,
        score=lesson.score,
        charged_s=lesson.duration_s,
        reward=lesson.productivity,
        lesson=number,
    )


def team_of(table: Grid | None, seed: int, events: int) -> Grid:
    """Some of the table's operators, or with no table a simulated team."""
    if table is None:
        cohort = COHORTS[seed % len(COHORTS)]
        return synthesize(cohort, operators=TEAM, events=events, seed=seed).grid
    team = np.random.default_rng([seed, 1]).permutation(len(table.operators))[:TEAM]
    return replace(
        table,
        operators=tuple(table.operators[place] for place in team),
        score=table.score[:, team],
        duration_s=table.duration_s[:, team],
        indicators=table.indicators[:, team],
    )


def measure(recorded: str, settings: dict[str, float], other: str, teams: Sequence[Grid]) -> None:
    rows = defaultdict(list)
    judged = wrong = 0
    for seed, team in enumerate(teams):
        log, own, truth = play(team, make_policy(recorded, settings), make_policy(other), seed)
        (prospect,) = what_if(log, {other: policy_factory(other)}).prospects
        alone = play(team, make_policy(other), make_policy("random"), seed + len(teams))[1]
        model = prospect.model_based
        rows["model-based, against running alone"].append(
            ((model.value - alone) / alone, model.low <= alone <= model.high)
        )
        if prospect.refusal:
            continue
        judged += 1
        wrong += prospect.verdict == ("worse" if truth > own else "better")
        for name, estimate, true in (
            ("self-normalised IPS", prospect.snips, truth),
            ("doubly robust", prospect.doubly_robust, truth),
            ("gain", prospect.gain, truth - own),
            ("replay, against running alone", prospect.replay, alone),
            ("doubly robust, against running alone", prospect.doubly_robust, alone),
        ):
            rows[name].append(
                ((estimate.value - true) / truth, estimate.low <= true <= estimate.high)
            )
    print(
        f"{other} from {len(teams[0].events)} events of {recorded} {settings or ''}: "
        f"{judged} of {len(teams)} logs judged, {wrong} with a wrong verdict"
    )
    for name, values in rows.items():
        errors, covered = np.array(values).T
        bias = f"{errors.mean():+.1%} +- {errors.std() / np.sqrt(len(errors)):.1%}"
        error = np.sqrt(np.mean(errors**2))
        print(f"  {name:37} bias {bias}  RMS error {error:.1%}  coverage {covered.mean():.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", type=Path, help="default: simulated people")
    parser.add_argument("--logs", type=int, default=60, help="for each case")
    parser.add_argument("--events", type=int, default=EVENTS, help="of a simulated log")
    args = parser.parse_args()
    table = grid_of(read_table(args.table))[0] if args.table else None
    teams = [team_of(table, seed, args.events) for seed in range(args.logs)]
    print(f"{'Simulated people' if teams[0].simulated else args.table}; intervals are 95%.")
    for case in CASES:
        measure(*case, teams)


if __name__ == "__main__":
    main()
