"""`assist staff`: the closed form, and what looking ahead gains; simulated people."""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_common.mission.model import Mission
from assist_common.mission.team import Operator, Rover
from assist_data.table import Row
from assist_selector.policies.registry import policy_factory
from assist_study.cohorts import synthesize
from assist_study.staffing.recoveries import Recoveries
from assist_study.staffing.sweep import AHEAD, Fleet, sweep
from assist_study.workers import Workers

POLICIES = {name: policy_factory(name) for name in ("longest_idle", "adaptive")}
ONE_GRASPER = Mission(
    rovers=(Rover(id="r", external=True),),
    operators=(
        Operator(id="a"),
        *(Operator(id=name, qualifications=("navigation", "sample_handling")) for name in "bcd"),
    ),
)


def recoveries_of(cohort, seed):
    return Recoveries(synthesize(cohort, seed=seed).rows(), cohort)


def closed_form():
    times_s = -60 * np.log((np.arange(2000) + 0.5) / 2000)
    recoveries = Recoveries([Row(str(i), "a", "t", 1, 1, t) for i, t in enumerate(times_s)], "")
    errors, held = [], []
    for seed in range(10):
        fleet = Fleet(recoveries=recoveries, robots=12, autonomy_s=500, hours=168, seed=seed)
        for result in sweep(fleet, [1, 2, 3], {"idle": POLICIES["longest_idle"]}, Workers()):
            steps = [(12 - n) * 60 / 500 / min(n + 1, result.operators) for n in range(12)]
            exact = 1 - np.average(np.arange(13), weights=np.cumprod([1, *steps])) / 12
            errors.append(result.availability - exact)
            held.append(result.availability_interval[0] <= exact <= result.availability_interval[1])
    sizes = np.abs(errors)
    print(f"error {sizes.mean():.4f}, at most {sizes.max():.4f}; {sum(held)} of 30 intervals hold")
    print("error of each team's mean:", np.reshape(errors, (-1, 3)).mean(axis=0).round(4))


def gains():
    policies = POLICIES | {"adaptive" + AHEAD: POLICIES["adaptive"]}
    print(f"Time down in percent, and its standard error against the first: {', '.join(policies)}")
    for cohort, robots, mission in (
        ("specialists", 36, None),
        ("specialists", 56, None),
        ("paper", 56, None),
        ("paper", 36, ONE_GRASPER),
    ):
        down, loads = [], []
        for seed in range(1000, 1006):
            how = {"robots": robots, "autonomy_s": 480, "hours": 400 / robots, "seed": seed}
            fleet = Fleet(recoveries=recoveries_of(cohort, seed), mission=mission, **how)
            results = sweep(fleet, [4], policies, Workers())
            down.append([100 * (1 - result.availability) for result in results])
            loads.append(results[0].load)
        errors = np.std(down - np.array(down)[:, :1], axis=0, ddof=1) / np.sqrt(len(down))
        label = f"{cohort}{', one grasper' * bool(mission)}, load {np.mean(loads):.2f}:"
        print(label, np.mean(down, axis=0).round(2), errors.round(2), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (closed_form, gains)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
