"""100 SIGKILLs during a mission in Gazebo. A broken promise raises."""

import argparse

import numpy as np

from live_bench import Campaign, rig


def main(kills, seed, speed):
    with rig() as ros:
        campaign = Campaign(ros, seed, speed)
        campaign.kill(kills)
        found = campaign.finish()
    median_s, longest_s = np.percentile(found.comebacks_s, [50, 100])
    print(f"kills: {dict(found.kills)}; {found.during_lease} during a lease")
    print(f"heard from again after: median {median_s:.1f} s, at most {longest_s:.1f} s")
    print(f"wheels stopped after the router died: at most {max(found.stops_s):.3f} s (target 0.5)")
    print(f"{found.requests} requests, all ended; {found.outcomes} outcomes, none lost or repeated")
    print(f"{found.decisions} decisions reproduced from the bag")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--speed", type=float, default=2.0)
    main(**vars(parser.parse_args()))
