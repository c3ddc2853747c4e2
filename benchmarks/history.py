"""History, Failures, metrics and a day's report, on a year of made-up requests and on a day.

It takes the CPU time of the server's work on each answer, with its JSON, and not the network's.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from assist_common.packed import Packed
from assist_common.records import Member, Roster, RoverInfo, SiteInfo
from assist_server.history import History
from assist_server.ledger.ledger import Ledger
from assist_server.ledger.query import Reader
from assist_server.ledger.store import FILE_NAME
from assist_server.metrics import counters_text
from assist_server.period import Period
from assist_server.runs.log import read_run
from assist_server.runs.report.page import run_report
from support.year_of_requests import OPERATORS, SITES, mission_of, write_history, write_watch
from teleop_ui.web.changes import Pictures, plain

DAY_S, END_S = 86_400.0, 1_800_000_000.0
QUERIES = {
    "the first page": {},
    "one robot": {"robot": "cart_7"},
    "a site, a person and an ending": {"site": "reno", "operator": "eli", "ending": "incomplete"},
    "common filters that nothing meets": {"task": "navigation", "mode": "choice", "site": "reno"},
    "common words that nothing has": {"filter": "cart nav recovered door"},
    "words of a note": {"filter": "shrink wheel"},
    "a day half a year ago": {"since": "2026-07-15", "until": "2026-07-15", "mode": "drive"},
    "the last day": {"since": "2027-01-14", "until": "2027-01-14"},
}


def timed_ms(work: Callable[[], object], repeats: int = 5) -> float:
    times_ms = []
    for _ in range(repeats):
        start_s = time.process_time()
        json.dumps(plain(work(), Pictures()))
        times_ms.append(1000 * (time.process_time() - start_s))
    return median(times_ms)


def prepare(folder: Path, robots: int, requests: int, days: int) -> None:
    if not folder.exists():
        folder.mkdir(parents=True)
        write_history(folder, robots, requests, END_S - days * DAY_S, END_S)
        write_watch(folder, robots, requests, END_S - days * DAY_S, END_S)
    afresh, start_s = not (folder / FILE_NAME).exists(), time.process_time()
    with closing(Ledger(folder)) as ledger:
        while not ledger.update({}, 1.0):
            pass
    cost_s, size_mb = time.process_time() - start_s, (folder / FILE_NAME).stat().st_size / 1e6
    if afresh:
        print(f"Reading {requests} requests: {cost_s:.0f} s of CPU, {size_mb:.0f} MB", flush=True)


def measure(folder: Path, robots: int) -> dict[str, float]:
    fleet = mission_of(robots).rovers
    roster = Roster(
        operators=tuple(Member(id=name) for name in OPERATORS),
        rovers=tuple(robot.id for robot in fleet),
        robots=tuple(RoverInfo(id=robot.id, site=robot.site) for robot in fleet),
        sites=tuple(SiteInfo(id=site, time_zone=zone) for site, zone in SITES.items()),
    )
    history, reader = History(folder, lambda _, data: Packed(0.0, data)), Reader(roster)
    times_ms = {
        f"History: {name}": timed_ms(lambda query=query: history.closed(reader, query))
        for name, query in QUERIES.items()
    }
    number = history.closed(reader, {})["requests"][0]["number"]
    times_ms["History: one request"] = timed_ms(
        lambda: history.request(reader, number, reasons=True)
    )
    for days in (1, 7):
        since = {"since": str(END_S - days * DAY_S)}
        times_ms[f"Failures: the last {days} d"] = timed_ms(
            lambda since=since: history.failures(reader, since, END_S)
        )
    times_ms["The counters of /metrics"] = timed_ms(
        lambda: len(counters_text(history.totals(), roster))
    )
    times_ms["The report of the last day"] = timed_ms(
        lambda: len(run_report(read_run(folder, Period(END_S - DAY_S)), folder).html()), 3
    )
    return times_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=1_000_000, help="in the year")
    parser.add_argument("--folder", type=Path, help="keeps the histories, which are slow to make")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        day, year = ((args.folder or Path(scratch)) / name for name in ("day", "year"))
        prepare(day, args.robots, args.requests // 365, 1)
        prepare(year, args.robots, args.requests, 365)
        young, old = measure(day, args.robots), measure(year, args.robots)
    print(f"{'CPU time, median, in ms':45}{'a day old':>12}{'a year old':>12}")
    for name, time_ms in young.items():
        print(f"{name:45}{time_ms:12.1f}{old[name]:12.1f}")


if __name__ == "__main__":
    main()
