"""What the benchmarks of the running stack share. Run those with `./assist setup --exec python`."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_bringup.processes.domain import domain_environment, private_domain
from support import fault_campaign
from support.crowd import Crowd
from support.kill_campaign import Campaign
from support.live_rig import Rig
from support.selector_bench import Bench, make_mission

__all__ = [
    "Bench",
    "Campaign",
    "Crowd",
    "cpu_s",
    "fault_campaign",
    "make_mission",
    "resident_mb",
    "rig",
    "wait",
]


@contextmanager
def rig():
    with tempfile.TemporaryDirectory() as folder, private_domain() as domain:
        os.environ.update(domain_environment(domain))
        ros = Rig(Path(folder), domain)
        ros.environment.pop("PYTHONSAFEPATH")  # A benchmark starts itself, and imports this file.
        try:
            yield ros
        finally:
            ros.close()


def wait(ros, duration_s):
    until_s = time.monotonic() + duration_s
    ros.wait_until(lambda: time.monotonic() > until_s, "a pause", duration_s + 10)


def resident_mb(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
