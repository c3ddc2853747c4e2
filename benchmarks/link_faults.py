"""The fault campaign through agents, and relays that delay, stall, narrow and cut their links.

A lost or repeated outcome raises. It needs no ROS.
"""

import argparse
import tempfile
from pathlib import Path

import live_bench  # noqa: F401  It puts the tests' helpers on the path.
from support import link_campaign


def main(faults, robots, seed):
    with tempfile.TemporaryDirectory() as folder:
        found = link_campaign.run(Path(folder), faults, robots, seed)
    print(f"faults: {dict(found['faults'])}; with a request or a stop: {dict(found['during'])}")
    print(f"{found['requests']} requests, each ended once; outcomes: {dict(found['endings'])}")
    print(f"{found['lessons']} lessons, each learned once")
    print(f"{found['stops']} stops, confirmed by a robot {found['confirmed']} times")
    print(f"motion under a confirmed stop: {found['broken']} times (target 0)")
    lost = f"{found['lost_while_driven']} links lost under an operator"
    print(f"{lost}; the command ended within {found['ended_s']:.3f} s (target 0.5)")
    late = f"{found['late_s']:.3f} s after the last key and the link's delay (target 0.5)"
    print(f"{found['driven']} commands played, the latest {late}")
    print(f"last motion of a robot that was cut off: {found['cut_off_s']:.3f} s (limit 3)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--robots", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    main(**vars(parser.parse_args()))
