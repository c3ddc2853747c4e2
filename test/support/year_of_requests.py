"""A made-up service's folder with a long journal."""

import json
import random
import sqlite3
from contextlib import closing

from assist_bringup.processes import track
from assist_common import records as r
from assist_common.mission.file import write_mission
from assist_data import activity
from assist_selector.entries import checksum
from assist_selector.journal import FILE_NAME, Journal
from assist_selector.progress import Progress, write_progress
from support.selector_bench import make_mission

SITES = {"berlin": "Europe/Berlin", "osaka": "Asia/Tokyo", "reno": "America/Los_Angeles"}
OPERATORS = ("ana", "ben", "chen", "dara", "eli", "femi")
TROUBLES = (
    ("navigation", "no_progress", "No progress for {} s"),
    ("navigation", "path_blocked", "A pallet blocks the aisle {} m ahead"),
    ("docking", "", "Missed the dock's marker after {} tries"),
    ("door", "", "Is the door open? The picture is {} s old"),
)
NOTES = ("Shrink wrap round the left wheel", "Moved the pallet", "The floor is wet here")


def mission_of(robots, **settings):
    sites = [
        {"id": key, "name": f"{key.title()} depot", "time_zone": z} for key, z in SITES.items()
    ]
    fleet = [{"id": f"cart_{n}", "site": [*SITES][n % 3], "remote": True} for n in range(robots)]
    team = [{"id": name, "name": name.title()} for name in OPERATORS]
    return make_mission(team, fleet, sites=sites, policy="random", **settings)


def write_history(folder, robots, requests, start_s, end_s):
    mission, rng = mission_of(robots), random.Random(1)
    write_mission(mission, folder / "mission.yaml")
    spots = [(rng.uniform(2, 58), rng.uniform(2, 38), rng.choice(TROUBLES)) for _ in range(30)]
    info = r.RunInfo(name="Made up", policy="random", policy_settings="{}", prior_lessons="[]")
    with closing(Journal(folder / FILE_NAME, synced=False)) as journal:
        journal.append(info)
    query = "INSERT INTO entries (kind, closes, body, crc) VALUES (?, ?, ?, ?)"
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        for number in range(1, requests + 1):
            time_s = start_s + (end_s - start_s) * number / requests
            spot = spots[min(int(rng.expovariate(0.2 if number < 0.8 * requests else 0.3)), 29)]
            database.executemany(
                query, _course(number, time_s, rng.choice(mission.rovers), spot, rng)
            )
    write_progress(folder, Progress(entries=1 + 5 * requests))


def write_watch(folder, robots, requests, start_s, end_s):
    """activity.csv and track.csv, with three changes and ten places for each request.

    Like a service, it keeps only the latest that fit.
    """
    rng, turns = random.Random(1), ("waiting", "operator", "autonomy")
    times_s = (start_s + (end_s - start_s) * n / requests for n in range(1, requests + 1))
    asks = [(time_s, f"cart_{rng.randrange(robots)}") for time_s in times_s]
    gap_s = (end_s - start_s) / requests / 10

    most = activity.MAX_BYTES // 120
    files = {activity.OLDER_NAME: asks[-2 * most : -most], activity.FILE_NAME: asks[-most:]}
    for name, part in files.items():
        rows = ["time_s,rover,activity,version=1\n"]
        for number, (time_s, robot) in enumerate(part):
            if not number % max(1000, 3 * robots):
                rows += [f"{time_s:.2f},,\n"]
                rows += (f"{time_s:.2f},cart_{n},autonomy\n" for n in range(robots))
            rows += (f"{time_s + n * gap_s:.2f},{robot},{turn}\n" for n, turn in enumerate(turns))
        if part:
            (folder / name).write_text("".join([*rows, f"{time_s + 3 * gap_s:.2f},,\n"]))
    places = (
        f"{time_s + n * gap_s:.2f},{robot},{rng.uniform(2, 58):.2f},{2 + n:.2f},autonomy\n"
        for time_s, robot in asks[-track.MAX_BYTES // 450 :]
        for n in range(10)
    )
    (folder / track.FILE_NAME).write_text("time_s,rover,x_m,y_m,mode\n" + "".join(places))


def _row(record, /, **fields):
    """Only the fields that are given, which is several times quicker than `Journal.append`."""
    body = json.dumps(fields)
    return (
        record.__name__,
        fields["request_id"] if "final" in fields else None,
        body,
        checksum(body),
    )


def _course(number, time_s, robot, spot, rng):
    x_m, y_m, (task, failure, reason) = spot
    operator, key = rng.choice(OPERATORS), f"q{number}"
    question, wait_s = task == "door", rng.uniform(1, 15)
    work_s = rng.uniform(5, 60)
    mode = "choice" if question else rng.choice(["drive", "drive", "path"])
    about = {"request_id": key, "rover": robot.id, "operator": operator}
    yield _row(
        r.HelpRequest,
        stamp_s=time_s,
        id=key,
        rover=robot.id,
        site=robot.site,
        task_type=task,
        failure=failure,
        reason=reason.format(rng.randint(2, 30)),
        position=(rng.gauss(x_m, 0.6), rng.gauss(y_m, 0.6)),
        kind="choice" if question else "drive",
        choices=("Open", "Shut") if question else (),
    )
    yield _row(
        r.Decision,
        stamp_s=time_s,
        id=number,
        task_type=task,
        mode=mode,
        why="made up",
        candidates=[{"operator": operator, "probability": 1.0}],
        **about,
    )
    yield _row(
        r.Reply, stamp_s=time_s + wait_s, lease_id=number, operator=operator, answer="accept"
    )
    end_s = time_s + wait_s + work_s
    note = rng.choice(NOTES) if rng.random() < 0.05 else ""
    answer = {"answer": "answered", "choice": "Open"} if question else {"answer": "finished"}
    yield _row(r.Reply, stamp_s=end_s, lease_id=number, note=note, **answer, **about)
    yield _row(
        r.Outcome,
        stamp_s=end_s,
        id=number,
        decision_id=number,
        task_type=task,
        ending="unscored" if question else rng.choice(["recovered"] * 9 + ["incomplete"]),
        final=True,
        score=rng.uniform(0.5, 1),
        duration_s=wait_s + work_s,
        pickup_s=wait_s,
        mode=mode,
        site=robot.site,
        free_s=0.7 * work_s if mode == "path" else 0.0,
        **about,
    )
