"""A week of a service's requests in minutes, with bags rotating and the mission reloaded.

The week is that of 20 robots that each ask three times an hour.
"""

import argparse
import signal
from contextlib import suppress

from assist_common.mission.file import write_mission
from live_bench import Crowd, make_mission, resident_mb, rig
from support import wire

RATE_HZ = 30
RECORD = {"rotate_s": 20, "max_disk_gb": 0.02}
DAYS = 7


def mission(visitor=""):
    """A robot and an operator come with each reload, and go with the next."""
    more = [visitor] if visitor else []
    return make_mission(
        operators=[*(f"o{n}" for n in range(10)), *more],
        rovers=[*(f"r{n}" for n in range(20)), *more],
        policy="adaptive",
        record=RECORD,
    )


def size_mb(*paths):
    total = 0
    for path in paths:
        with suppress(OSError):  # A bag may be deleted meanwhile.
            total += path.stat().st_size
    return total / 1e6


def main(count):
    with rig() as ros:
        file = ros.mission_file(mission())
        service = ros.assist("serve", file, "--state", ros.out, "--domain", ros.domain)
        crowd = Crowd(ros.bus, mission())
        ros.wait_until(lambda: crowd.ready)
        pids, bags_mb = service.pids(), []
        wire.every(ros.node, 1 / RATE_HZ, lambda: crowd.asked < count and crowd.ask())
        wire.every(ros.node, 1, lambda: bags_mb.append(size_mb(*ros.out.glob("bags/*/*"))))
        for step in range(1, 4 * DAYS + 1):
            done = count * step // (4 * DAYS)
            ros.wait_until(lambda done=done: len(crowd.outcomes) >= done, "outcomes")
            write_mission(mission(f"visitor{step}"), file)
            service.process.send_signal(signal.SIGHUP)
            if step % 4 == 0:
                sizes = (f"{name} {resident_mb(pid):.0f}" for name, pid in service.pids().items())
                journal_mb = size_mb(ros.out / "journal.sqlite")
                print(
                    f"day {step // 4}, MB: journal {journal_mb:.0f},", ", ".join(sizes), flush=True
                )
        ros.wait_until(lambda: crowd.asked == count and not crowd.open)
        again = [name for name, pid in service.pids().items() if pid != pids[name]]
        last = max(path.name for path in ros.out.glob("bags/*")).partition("_")[0]
        reloads = service.output.count("the mission was reloaded")
    recovered = sum(outcome.ending == "recovered" for outcome in crowd.outcomes.values())
    print(f"{recovered} of {count} recovered; {reloads} reloads; started again: {again}")
    print(f"{int(last)} bags; at most {max(bags_mb):.1f} MB of {RECORD['max_disk_gb'] * 1e3:g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=20 * 3 * 24 * DAYS)
    main(parser.parse_args().requests)
