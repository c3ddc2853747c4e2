"""Does the apprentice help in places that it has never seen? A kinematic robot in BARN's worlds.

    benchmarks/barn.py --train CSV --test CSV --json

People are simulated. The robot has no physics, so no figure is comparable with BARN's published
ones. `untrained` is the apprentice's search and rehearsal with nothing learned: no weights,
no usual backing off, and one fixed length. It shows how much of the gain is learning.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np

from assist_bringup.commands.printing import print_result
from assist_common.errors import AssistError
from assist_learning.apprentice.policy import Apprentice, Precedent
from assist_learning.apprentice.scene import FEATURES
from assist_learning.apprentice.training import train
from assist_study.workers import Job, Workers
from barn_run import Run, apprenticed, scripted
from barn_world import read_worlds

NOTE = "simulated people and a kinematic robot: not comparable with BARN's published figures"
SHARES = (0.05, 0.25)  # Of the interventions, at which the plot has further points.
MOST_LAPS = 5  # Of the training worlds.
UNTRAINED = Apprentice(
    weights=(0.0,) * len(FEATURES),
    precedents=(Precedent(outline=(0.0,) * 14, back=0.0, onward=10.0),),
    familiar=100.0,
)


def interventions(worlds, most, seed):
    """What people did in the first `most` requests of a robot that had no other help."""
    recoveries, requests, order = [], 0, np.random.default_rng(seed).permutation(len(worlds))
    for number in range(MOST_LAPS * len(worlds)):
        result = Run(worlds[order[number % len(worlds)]], [seed, 0, number]).play()
        if requests + result.requests > most:
            break
        requests, recoveries = requests + result.requests, recoveries + result.recoveries
    return recoveries, requests


def in_world(world, seed, helpers):
    """A run that never stalls is the same in every arm."""
    alone = Run(world, seed).play()
    played = {
        name: Run(world, seed, each).play() if alone.stalls else alone
        for name, each in helpers.items()
    }
    return {
        name: [each.requests, each.success, each.collided, each.human_s, each.time_s]
        for name, each in {"none": alone, **played}.items()
    }


def one_seed(training, testing, args, seed):
    helpers = {"scripted": scripted, "untrained": partial(apprenticed, UNTRAINED)}
    recoveries, requests = interventions(training, args.interventions, seed)
    shares = {share: share for share in SHARES if args.plot}
    for name, share in {"apprentice": 1, **shares}.items():
        taught = recoveries[: round(share * len(recoveries))]
        helpers[name] = partial(apprenticed, train(taught, seed)) if len(taught) > 1 else None
    rows = [in_world(world, [seed, 1, n], helpers) for n, world in enumerate(testing)]
    return requests, {name: np.mean([row[name] for row in rows], axis=0) for name in rows[0]}


def plot(seeds, path):
    from matplotlib.figure import Figure
    from scipy.stats import sem, t

    axes = (figure := Figure(figsize=(6, 4), layout="constrained")).subplots()
    experience = np.array([0, *SHARES, 1]) * np.mean([requests for requests, _ in seeds])
    lines = {name: [name] * 4 for name in ("none", "scripted", "untrained")}
    for name, arms in {**lines, "apprentice": ["none", *SHARES, "apprentice"]}.items():
        human_s = np.array([[means[arm][3] for arm in arms] for _, means in seeds])
        mean, half = human_s.mean(axis=0), t.ppf(0.975, len(seeds) - 1) * sem(human_s)
        axes.plot(experience, mean, label=name)
        axes.fill_between(experience, mean - half, mean + half, alpha=0.2)
    axes.set(xlabel="interventions learned from", ylabel="human seconds per run", ylim=(0, None))
    axes.set_title("Unseen BARN worlds, simulated people, 95% intervals over seeds", size=10)
    axes.legend()
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="CSV", help="rows of world,x_m,y_m")
    add("--test", type=Path, required=True, metavar="CSV")
    add("--interventions", type=int, default=200)
    add("--seed", type=int, default=0, help="the first")
    add("--seeds", type=int, default=2)
    add("--plot", type=Path, metavar="PNG")
    add("--json", action="store_true")
    args = parser.parse_args()
    work = partial(one_seed, read_worlds(args.train), read_worlds(args.test), args)
    seeds = Workers().run([Job(partial(work, args.seed + n)) for n in range(args.seeds)])
    keys = "requests_per_run", "success", "collisions", "human_s_per_run", "time_s_per_run"
    arms = {
        name: dict(
            zip(keys, np.mean([means[name] for _, means in seeds], axis=0).tolist(), strict=True)
        )
        for name in ("none", "scripted", "untrained", "apprentice")
    }
    lines = [
        f"{name:11}" + "  ".join(f"{k} {v:.3f}" for k, v in arm.items())
        for name, arm in arms.items()
    ]
    facts = {**arms, "interventions": [requests for requests, _ in seeds], "note": NOTE}
    print_result(facts, [*lines, NOTE], as_json=args.json)
    if args.plot:
        plot(seeds, args.plot)


if __name__ == "__main__":
    try:
        main()
    except AssistError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
