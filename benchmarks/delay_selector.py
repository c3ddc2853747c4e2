"""The rows of delay.py in which the selector chooses the mode.

Every route was driven in both modes, and lockstep makes each drive repeatable. So the real selector
is asked about routes drawn from those, and is given the result of the mode that it chose. It starts
with no experience at each round trip, and its tries of the worse mode count against it.
"""

import tempfile
from pathlib import Path

import numpy as np

from support.selector_bench import Bench

MODES = ("drive", "path")
REQUESTS, STARTS = 100, 5


def chosen_drives(drives, seed):
    """For each round trip that has both modes, the drives that the selector's choices gave."""
    chosen, rng = [], np.random.default_rng(seed)
    for round_trip_s in dict.fromkeys(drive["round_trip_s"] for drive in drives):
        own = {(d["site"], d["mode"]): d for d in drives if d["round_trip_s"] == round_trip_s}
        sites = sorted({site for site, _ in own})
        if len(own) == len(sites) * len(MODES):
            rounds = -(-REQUESTS // len(sites))  # Each route comes equally often.
            for _ in range(STARTS):
                order = np.concatenate([rng.permutation(sites) for _ in range(rounds)])
                chosen += _serve(order.tolist(), own, round_trip_s)
    return [drive | {"mode": "selector"} for drive in chosen]


def with_excess(rows):
    """Each row of the selector's gains `excess`: by what share it spends more operator seconds on
    each success than the better fixed mode does at that round trip."""
    costs_s = {
        (row["mode"], row["round_trip_s"]): row["operator_s"] / max(row["success"], 1e-6)
        for row in rows
    }

    def excess(round_trip_s):
        better_s = min(costs_s[mode, round_trip_s] for mode in MODES)
        return round(costs_s["selector", round_trip_s] / better_s - 1, 3)

    return [
        row | {"excess": excess(row["round_trip_s"])} if row["mode"] == "selector" else row
        for row in rows
    ]


def _serve(sites, drives, round_trip_s):
    with tempfile.TemporaryDirectory() as folder:
        operator = {"id": "sim", "link_delay_s": round_trip_s / 2}
        bench, served = Bench(Path(folder), operators=[operator], policy="adaptive"), []
        for number, site in enumerate(sites):
            bench.ask(f"q{number}", modes=MODES)
            served.append(drive := drives[site, bench.decisions[-1].mode])
            bench.reply("accept")
            bench.wait(drive["operator_s"])  # The time that a path then runs is not charged.
            bench.score(float(drive["success"]), drive["success"])
        bench.selector.journal.close()
    return served
