"""From a selector's start to its first board, after a short history and after a long one."""

import argparse
import time
from pathlib import Path

from assist_common import topics
from assist_selector import snapshot
from assist_selector.journal import FILE_NAME
from live_bench import Bench, make_mission, rig, wait

MISSION = make_mission(operators=list("abcdef"), policy="adaptive")


def extend(bench, recoveries):
    """Leaves as much after the snapshot as a selector ever does."""
    state, tail = bench.selector.state, snapshot.EVERY // 4
    while state.recoveries < recoveries:
        if state.recoveries == recoveries - tail:
            snapshot.write_snapshot(bench.folder, state, bench.selector.journal.mark())
        bench.recover(f"q{state.recoveries}", seconds=1 + state.recoveries % 7 / 10)
        bench.heard.clear()


def first_board_s(ros, boards):
    boards.clear()
    start_s = time.monotonic()
    selector = ros.start_node("selector", MISSION)
    ros.wait_until(lambda: boards, "the board")
    took_s = time.monotonic() - start_s
    selector.process.terminate()
    ros.wait_for_exit(selector)
    wait(ros, 1)
    return took_s


def main(histories, folder):
    with rig() as ros:
        ros.out = folder.resolve() if folder else ros.out
        ros.out.mkdir(exist_ok=True)
        boards = ros.listen(topics.BOARD)
        for recoveries in histories:
            bench = Bench(ros.out, MISSION)
            bench.wait(max(bench.selector.state.latest_s - bench.now_s, 0))
            extend(bench, recoveries)
            bench.selector.journal.close()
            stored = (ros.out / snapshot.FILE_NAME).read_bytes()
            times_s = []
            for _ in range(5):
                (ros.out / snapshot.FILE_NAME).write_bytes(stored)
                times_s.append(first_board_s(ros, boards))
            assert boards[-1].recoveries == recoveries
            size_mb = (ros.out / FILE_NAME).stat().st_size / 1e6
            print(f"{recoveries} recoveries, {size_mb:.0f} MB:", *(f"{t:.2f} s" for t in times_s))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--folder", type=Path, help="keeps the history, which is slow to make")
    main(**vars(parser.parse_args()))
