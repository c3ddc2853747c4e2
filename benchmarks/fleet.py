"""What a service costs with 100 idle robots, each publishing odometry at 10 Hz."""

import argparse

from nav_msgs.msg import Odometry

from assist_common import topics
from live_bench import cpu_s, make_mission, resident_mb, rig, wait
from support import wire


def main(count, duration_s):
    names = [f"r{n}" for n in range(count)]
    with rig() as ros:
        mission = ros.mission_file(make_mission(rovers=names))
        service = ros.assist("serve", mission, "--state", ros.out, "--domain", ros.domain)
        publishers = [ros.publisher(topics.ODOM.of(name)) for name in names]
        wire.every(ros.node, 0.1, lambda: [publish(Odometry()) for publish in publishers])
        last = ros.listen(topics.CONTROL.of(names[-1]))
        ros.wait_until(lambda: last and last[-1].mode == "autonomy", "the router")
        wait(ros, 15)
        pids = {"runner": service.process.pid, **service.pids()}
        before = {name: cpu_s(pid) for name, pid in pids.items()}
        wait(ros, duration_s)
        costs = {n: ((cpu_s(p) - before[n]) / duration_s, resident_mb(p)) for n, p in pids.items()}
        assert last[-1].mode == "autonomy"
    costs["all"] = tuple(map(sum, zip(*costs.values(), strict=True)))
    for name, (share, size_mb) in costs.items():
        print(f"{name:16}{share:6.1%} of a core {size_mb:6.0f} MB")
    print("target for control_router: 50% of a core, 500 MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=30)
    given = parser.parse_args()
    main(given.robots, given.seconds)
