"""Regret of adaptive against linucb, the hindsight table and the bandit libraries; its coverage.

    policies.py cohorts worlds [TABLE.csv ...] [--libraries] [--cache FILE]

Every rival has several settings, and on each line the best of them counts. Regret is in units of
one event's mean productivity. The policy was tuned on seeds below 1000.
"""

import argparse
import hashlib
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_selector.policies.registry import make_policy, policy_factory
from assist_study.evaluation.play import play, turns
from assist_study.evaluation.static_tables import informed_static
from policies_cases import SUITES, simulated_cases, table_cases
from policies_libraries import MABWISER, VOWPAL, features, play_mabwiser, play_vowpal

FIRST_SEED = 1000
ALPHAS = (0.1, 0.25, 0.5, 1.0, 2.0)
Z_90 = 1.645


def adaptive(case):
    """Regret, and the share of all candidates' 90% intervals that held the truth."""
    held, chosen = [], []
    for team, luck in zip(case.teams, case.luck, strict=True):
        appraisals, seats = zip(*turns(make_policy("adaptive"), case.grid, team, luck), strict=True)
        estimates, uncertainties = np.array(
            [(a.estimates, a.uncertainties) for a in appraisals]
        ).T.swapaxes(0, 1)
        held.append(np.abs(estimates.T - case.truth[:, team]) <= Z_90 * uncertainties.T)
        chosen.append(seats)
    return case.regret(chosen), np.mean(held)


def own(name, settings, case):
    return play(policy_factory(name, settings), case.grid, case.teams, case.luck)


def library(player, setting, case):
    return [
        player(setting, case.grid, team, luck, features(case.grid, team))
        for team, luck in zip(case.teams, case.luck, strict=True)
    ]


def rivals(libraries):
    """Name -> one player for each of its settings."""
    found = {"linucb": {f"linucb {a}": partial(own, "linucb", {"alpha": a}) for a in ALPHAS}}
    if libraries:
        found["vowpal"] = {s: partial(library, play_vowpal, s) for s in VOWPAL}
        found["mabwiser"] = {str(s): partial(library, play_mabwiser, s) for s in MABWISER}
    return found


def regret_of(setting, player, case, cache):
    grid = case.grid
    arrays = (grid.score, grid.duration_s, grid.indicators, case.teams, case.luck)
    key = f"{setting} {hashlib.sha1(b''.join(a.tobytes() for a in arrays)).hexdigest()}"
    if key not in cache:
        cache[key] = case.regret(player(case))
    return cache[key]


def compare(cases, others, cache):
    """The line to print, and adaptive's ratio to each setting of each rival."""
    regret, coverage = np.mean([adaptive(case) for case in cases], axis=0)
    regrets = {
        setting: np.mean([regret_of(setting, player, case, cache) for case in cases])
        for players in others.values()
        for setting, player in players.items()
    }
    best = {name: min(regrets[setting] for setting in players) for name, players in others.items()}
    if "vowpal" in best:
        best["libraries"] = min(best["vowpal"], best["mabwiser"])
    best["hindsight"] = np.mean([c.regret(informed_static(c.grid, c.teams)) for c in cases])
    best["random"] = np.mean([c.random_regret() for c in cases])
    ratios = {f"/{name}": regret / value for name, value in best.items()}
    line = {"regret": regret, **ratios, "coverage": coverage}
    return line, {setting: regret / value for setting, value in regrets.items()}


def show(name, cells):
    print(f"{name:16}" + "".join(f"{c:>12.3f}" if c == c else " " * 12 for c in cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", help=f"{', '.join(SUITES)} or a table")
    parser.add_argument("--seeds", type=int, default=24, help="groups of simulated people")
    parser.add_argument("--teams", type=int, default=2, help="from each group")
    parser.add_argument("--table-teams", type=int, default=25, help="of each size, from a table")
    parser.add_argument("--libraries", action="store_true", help="needs vowpalwabbit and mabwiser")
    parser.add_argument("--cache", type=Path, help="a file that keeps the rivals' regrets")
    args = parser.parse_args()
    cache = json.loads(args.cache.read_text()) if args.cache and args.cache.exists() else {}
    seeds, others = range(FIRST_SEED, FIRST_SEED + args.seeds), rivals(args.libraries)
    for suite in args.suites:
        lines, by_setting = [], []
        for name in SUITES.get(suite, [Path(suite).name]):
            if suite in SUITES:
                cases = simulated_cases(name, seeds, args.teams)
            else:
                cases = table_cases(suite, FIRST_SEED, args.table_teams)
            line, ratios = compare(cases, others, cache)
            by_setting.append(ratios)
            if suite not in SUITES:
                line["coverage"] = np.nan  # Real people's expected productivity is not known.
            if not lines:
                label = "simulated" if suite in SUITES else "table"
                print(f"{label:16}" + "".join(f"{column:>12}" for column in line))
            lines.append(list(line.values()))
            show(name, lines[-1])
            if args.cache:
                args.cache.write_text(json.dumps(cache))
        if len(lines) > 1:
            show("geometric mean", np.exp(np.log(lines).mean(axis=0)))
            means = {s: np.exp(np.mean([np.log(r[s]) for r in by_setting])) for s in ratios}
            strongest = max(means, key=means.get)
            print(f"against the best single setting ({strongest}): {means[strongest]:.3f}")


if __name__ == "__main__":
    main()
