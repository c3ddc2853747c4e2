"""`assist report` and `assist replay` on the last 100 recoveries of a short and a long history."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "test")]
HISTORIES = (200, 20_000)


def make(folder: Path, recoveries: int) -> None:
    """Runs in a process of its own, since a child inherits its parent's peak memory."""
    from assist_server.runs.log import read_run
    from support.scripted_runs import scripted_run

    log = read_run(scripted_run(folder, recoveries, policy="random"))
    print(log.recoveries()[-100][0].stamp_s)


def measure(recoveries: int) -> None:
    with TemporaryDirectory() as folder:
        since = subprocess.check_output(
            [sys.executable, __file__, folder, str(recoveries)], text=True
        )
        for name in ("report", "replay"):
            command = [sys.executable, "-m", "assist_bringup", name, folder, "--since", since]
            with subprocess.Popen(command, cwd=ROOT) as child:
                usage = os.wait4(child.pid, 0)[2]
            cost = (
                f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
            )
            print(f"{name} after {recoveries} recoveries: {cost}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        make(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        for count in HISTORIES:
            measure(count)
