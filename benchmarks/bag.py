"""`assist replay` on a 1 GB bag of camera frames and 300 decisions, in each storage format."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "test")]

BAG_BYTES = 10**9
FRAME_BYTES = 320 * 240 * 3
STORAGES = ("sqlite3", "mcap", "mcap-zstd")


def make(folder: Path, storage: str) -> None:
    """Runs in a process of its own, since a child inherits its parent's peak memory."""
    from assist_common import topics
    from support.foreign_bags import published, write_bag
    from support.scripted_runs import scripted_run

    messages = published(scripted_run(folder / "run", 300))
    frames = BAG_BYTES // FRAME_BYTES // len(messages) + 1
    camera = topics.CAMERA.of("rover_1")
    mixed = (
        item
        for message in messages
        for item in (message, *((camera, os.urandom(FRAME_BYTES)) for _ in range(frames)))
    )
    write_bag(folder / "bag", mixed, storage)


def measure(storage: str) -> None:
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, __file__, folder, storage], check=True)
        bag = Path(folder, "bag")
        command = [sys.executable, "-m", "assist_bringup", "replay", str(bag), "--json"]
        started_s = time.perf_counter()
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as child:
            result = json.load(child.stdout)
            usage = os.wait4(child.pid, 0)[2]
        print(
            f"{storage:10} {sum(p.stat().st_size for p in bag.iterdir()) / 1e9:.2f} GB: "
            f"{time.perf_counter() - started_s:.1f} s (target 15; "
            f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB "
            f"(target 300), {result['reproduced']} of {result['decisions']} reproduced"
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        make(Path(sys.argv[1]), sys.argv[2])
    else:
        for name in STORAGES:
            measure(name)
