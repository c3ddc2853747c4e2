"""The fault campaign: kills, hangs, partitions, dead cameras, played recordings and full disks.

A lost or repeated outcome raises.
"""

import argparse

from live_bench import fault_campaign


def main(faults, seed):
    found = fault_campaign.run(faults, seed)
    print(f"faults: {found['faults']}; those with a request open or a stop made: {found['during']}")
    print(f"{found['requests']} requests, each ended once; outcomes: {found['endings']}")
    print(f"{found['lessons']} lessons, each learned once; {found['decisions']} decisions replayed")
    print(f"{found['stops']} stops, {found['cut_off']} of them made with no way to the router")
    print(f"motion after the router had confirmed a stop: {found['broken']} times (target 0)")
    print(f"last motion after a stop could reach the router: {found['held_s']:.3f} s (target 0.5)")
    print(f"longest that a speed stood, with the router up: {found['zero_s']:.3f} s (target 0.5)")
    print(f"last motion of a robot that was cut off: {found['cut_off_s']:.3f} s (limit 3)")
    print(f"last driving after the camera died: {found['blind_s']:.3f} s (limit 2)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    main(**vars(parser.parse_args()))
