"""The selector with 50 scripted robots and 60 scripted operators, at 50 requests a second."""

import argparse
import time

import numpy as np

from live_bench import Crowd, cpu_s, make_mission, resident_mb, rig
from support import wire

RATE_HZ = 50
MISSION = make_mission(
    operators=[f"o{n}" for n in range(60)], rovers=[f"r{n}" for n in range(50)], policy="adaptive"
)


def main(count):
    with rig() as ros:
        pid = ros.start_node("selector", MISSION).process.pid
        crowd = Crowd(ros.bus, MISSION)
        ros.wait_until(lambda: crowd.ready)
        start_s, start_cpu_s = time.monotonic(), cpu_s(pid)

        def ask():
            due = min(count, (time.monotonic() - start_s) * RATE_HZ)
            while crowd.asked < due and crowd.ask():
                pass

        wire.every(ros.node, 1 / RATE_HZ, ask)
        memory_mb = {}
        for done in (count // 10, count // 2, count):
            ros.wait_until(lambda done=done: len(crowd.outcomes) >= done, "outcomes", 900)
            memory_mb[done] = resident_mb(pid)
        ros.wait_until(lambda: crowd.asked == count and not crowd.open)
        elapsed_s = time.monotonic() - start_s
        share = (cpu_s(pid) - start_cpu_s) / elapsed_s
    recovered = sum(outcome.ending == "recovered" for outcome in crowd.outcomes.values())
    p50, p99 = np.percentile(crowd.offer_delays_s, [50, 99]) * 1e3
    print(f"{count / elapsed_s:.1f} requests a second (target {RATE_HZ}), {share:.0%} of a core")
    print(f"{recovered} of {count} recovered (target: none lost)")
    print(f"request to offer: p50 {p50:.1f} ms, p99 {p99:.1f} ms (target 20)")
    print("memory (target: flat):", *(f"{mb:.1f} MB at {n};" for n, mb in memory_mb.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    main(parser.parse_args().requests)
