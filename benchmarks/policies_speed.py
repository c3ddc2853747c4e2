"""Time and memory of the policies. Run it on a quiet machine.

policies_speed.py [vowpal|growth] [--events 100000]; the first needs vowpalwabbit.
"""

import argparse
import importlib.util
import pickle
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_selector.policies import compiled
from assist_selector.policies.base import Lesson, Situation, draw
from assist_selector.policies.registry import make_policy, policy_factory
from assist_study.cohorts import synthesize
from assist_study.evaluation.play import play
from assist_study.evaluation.study import DEFAULT_SIZES, DEFAULT_TEAMS
from assist_study.evaluation.teams import choose_teams
from policies_libraries import VOWPAL, features, play_vowpal

WINDOW = 500


def situations_of(grid):
    return [
        Situation(
            grid.task_types[task],
            float(grid.difficulty[event]),
            {name: grid.known(event, place) for place, name in enumerate(grid.operators)},
        )
        for event, task in enumerate(grid.tasks)
    ]


def choose_and_learn(policy, grid, situations, events):
    """The time of each event. The simulated events repeat."""
    rng, spent_s = np.random.default_rng(0), []
    for number in range(events):
        event, start = number % len(situations), time.perf_counter()
        place = draw(policy.appraise(situations[event]).probabilities, rng)
        result = float(grid.score[event, place]), float(grid.duration_s[event, place])
        policy.learn(Lesson(situations[event], grid.operators[place], *result))
        spent_s.append(time.perf_counter() - start)
    return spent_s


def growth(operators, events):
    """A new policy and a practised one are timed in turn, since a machine's speed wanders."""
    grid = synthesize("stress", operators=operators, events=WINDOW).grid
    situations, practised = situations_of(grid), make_policy("adaptive")
    choose_and_learn(practised, grid, situations, events)
    state_kb, new_s, practised_s = len(pickle.dumps(practised)) / 1000, [], []
    for _ in range(5):
        new_s += choose_and_learn(make_policy("adaptive"), grid, situations, WINDOW)
        practised_s += choose_and_learn(practised, grid, situations, WINDOW)
    print(
        f"adaptive, {operators} operators, new and after {events} events: "
        f"{1e3 * np.mean(new_s):.2f} and {1e3 * np.mean(practised_s):.2f} ms "
        f"to choose and learn; {state_kb:.0f} kB of state"
    )


def adaptive_against_vowpal(events):
    """Each starts afresh, in turn. Scaling the features is left out for Vowpal Wabbit."""
    grid, team = synthesize("stress", operators=6, events=events).grid, np.arange(6)
    situations, scores = situations_of(grid), features(grid, team)
    luck, ours_s, theirs_s = np.random.default_rng(0).random(events), [], []
    for _ in range(5):
        ours_s.append(np.mean(choose_and_learn(make_policy("adaptive"), grid, situations, events)))
        start = time.perf_counter()
        play_vowpal(VOWPAL[2], grid, team, luck, scores)
        theirs_s.append((time.perf_counter() - start) / events)
    ours, theirs = np.median(ours_s), np.median(theirs_s)
    print(
        f"6 operators, {events} events: adaptive {1e3 * ours:.3f} ms, Vowpal Wabbit's SquareCB "
        f"{1e3 * theirs:.3f} ms, a ratio of {ours / theirs:.2f}"
    )


def linucb_against_vowpal(grid):
    """Scaling the features is timed for linucb, and left out for Vowpal Wabbit."""
    rng, ours_s, theirs_s = np.random.default_rng(0), 0.0, 0.0
    for size in DEFAULT_SIZES:
        teams = choose_teams(len(grid.operators), size, DEFAULT_TEAMS, rng)
        luck = rng.random((len(teams), len(grid.events)))
        start = time.perf_counter()
        play(policy_factory("linucb"), grid, teams, luck)
        ours_s += time.perf_counter() - start
        for team, draws in zip(teams, luck, strict=True):
            scores, start = features(grid, team), time.perf_counter()
            play_vowpal(VOWPAL[-1], grid, team, draws, scores)
            theirs_s += time.perf_counter() - start
    print(
        f"400 teams x 150 events: linucb {ours_s:.2f} s, Vowpal Wabbit {theirs_s:.1f} s, "
        f"{theirs_s / ours_s:.0f} times as long"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("vowpal", "growth"), help="default: both")
    parser.add_argument("--events", type=int, default=100_000, help="with 6 operators")
    args = parser.parse_args()
    compiled.load()
    if args.part != "vowpal":
        growth(6, args.events)
        for operators in (60, 200):
            growth(operators, max(args.events // 50, WINDOW))
    if args.part == "growth":
        return
    if importlib.util.find_spec("vowpalwabbit"):
        for events in (150, 3000):
            adaptive_against_vowpal(events)
        linucb_against_vowpal(synthesize("paper").grid)
    else:
        print("vowpalwabbit is not installed, so nothing is timed against it")


if __name__ == "__main__":
    main()
