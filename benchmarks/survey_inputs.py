"""The survey's made-up inputs. Run as `survey_inputs.py NAME SCALE`, in an empty folder.

Each function leaves a file or a folder whose name begins with its own. At scale 1 it has the size
that is usual.
"""

import shutil
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import rasterio
from rosbags.rosbag2 import Writer

from assist_bringup.cli import main as assist
from assist_bringup.service.folder import Marker, write_marker
from assist_common import records as r
from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.link.readings import SCAN
from assist_common.mission.file import default_mission_path
from assist_common.mission.model import MAX_ROBOTS
from assist_common.pose import Pose
from assist_common.resources import resource
from assist_common.sensors import Scan
from assist_data.bag import codec
from assist_data.wire import RecordWire
from assist_selector.journal import FILE_NAME, Journal
from assist_server.accounts.users import User, editing_users, hash_password
from assist_server.ledger.ledger import Ledger
from assist_study.protocol.enrolment import enrol, open_study
from assist_study.protocol.model import subtask_id
from support.foreign_bags import published, write_bag
from support.made_up_signals import beat_times, wave
from support.scripted_runs import scripted_run
from support.year_of_requests import OPERATORS, SITES, write_history, write_watch
from survey_commands import PASSWORD

DAY_S, BEGAN_S = 86_400, 1_750_000_000


def table(scale: int) -> None:
    assist(["synthesize", "--events", str(150 * scale), "--out", "table.csv"])


def usual(_: int) -> None:
    assist(["synthesize", "--out", "usual.csv"])


def commas(scale: int) -> None:
    Path("commas.csv").write_text("," * 5_000_000 * scale)


def design(_: int) -> None:
    shutil.copy(resource("config", "study.yaml"), "design.yaml")


def sitting(scale: int) -> None:
    plan = "block_size: 1\nlevels: [0]\ntask_types: [grasping]\ndifficulties: [1]\nbaseline_s: 1\n"
    Path("sitting.yaml").write_text(f"trials: {scale}\n{plan}")


def mars(_: int) -> None:
    shutil.copy(default_mission_path(), "mars.yaml")


def fleet(scale: int) -> None:
    Path("fleet.yaml").write_text(_fleet(100 * scale))


def crowd(scale: int) -> None:
    Path("crowd.yaml").write_text(_fleet(max(1500 * scale, MAX_ROBOTS + 1)))


def _fleet(robots: int) -> str:
    sites = [*SITES]
    lines = ["policy: random", "sites:", *(f"- {{id: {k}, time_zone: {SITES[k]}}}" for k in sites)]
    lines += ["operators:", *(f"- id: {name}" for name in OPERATORS), "rovers:"]
    lines += [f"- {{id: cart_{n}, site: {sites[n % 3]}, remote: true}}" for n in range(robots)]
    return "\n".join(lines)


def run(scale: int) -> None:
    scripted_run(Path("run"), 300 * scale)


def bag(scale: int) -> None:
    write_bag(Path("bag"), published(scripted_run(Path("made"), 300 * scale, policy="random")))


def service(scale: int) -> None:
    """A month of 20 requests for each robot."""
    (folder := Path("service")).mkdir()
    robots, month_s = 100 * scale, (time.time() - 30 * DAY_S, time.time() - 100)
    write_history(folder, robots, 20 * robots, *month_s)
    write_watch(folder, robots, 20 * robots, *month_s)
    write_marker(folder, Marker())
    (folder / "fleet.yaml").write_text(_fleet(robots))
    with editing_users(folder) as users:
        users["ana"] = User(role="supervisor", password=hash_password(PASSWORD))
    with closing(Ledger(folder)) as ledger:
        ledger.update({})


def backup(scale: int) -> None:
    service(scale)
    assist(["backup", "--state", "service", "--out", "backup.zip"])


def ecg(scale: int) -> None:
    """An hour at 250 Hz."""
    block = "".join(map("@{:07.3f},{:.3f}\n".format, *wave("ecg", beat_times(1000), 1000, 250)))
    blocks = (block.replace("@", str(1_700_000 + n)) for n in range(round(3.6 * scale)))
    Path("ecg.csv").write_text("time_s,ecg_mv\n" + "".join(blocks))


def skin(scale: int) -> None:
    """It covers `study`."""
    levels = 2 + np.random.default_rng(1).normal(0, 0.002, 4 * 60 * 102 * scale).cumsum() % 1
    rows = (f"{BEGAN_S + n / 4},{level:.4f}\n" for n, level in enumerate(levels))
    Path("skin.csv").write_text("time_s,gsr_us\n" + "".join(rows))


def dem(scale: int) -> None:
    side = round(1000 * scale**0.5)
    swell = np.sin(np.arange(side, dtype="f4") / 40)
    grid = {"dtype": "float32", "transform": rasterio.Affine(2, 0, 0, 0, -2, 0)}
    with rasterio.open("dem.tif", "w", "GTiff", side, side, 1, **grid) as file:
        file.write(np.add.outer(swell, swell), 1)


def study(scale: int) -> None:
    """One subject, with a trial a minute."""
    Path("plan.yaml").write_text(f"trials: {100 * scale}\n")
    enrol(Path("study"), open_study(Path("study"), Path("plan.yaml")), "p01", simulated=False)
    (folder := Path("study", "p01", "sitting_001")).mkdir()
    trials = [_recovery(n, BEGAN_S + 60.0 * n, "p01") for n in range(1, 100 * scale + 1)]
    with closing(Journal(folder / FILE_NAME, synced=False)) as journal:
        journal.append(*(record for trial in trials for _, record in trial))
    _record(folder / "bag", [each for trial in trials for each in trial])


def episodes(scale: int) -> None:
    """Each time, a person backs the robot off and takes it round what is ahead."""
    heard = [(topics.SHAPE.of("cart"), r.RobotShape(rover="cart", length_m=0.8, width_m=0.6))]
    corners = np.array([10 + 5j, 10 + 4j, 7.5 + 6j, 8 + 10j])
    for number in range(1, 40 * scale + 1):
        start_s = BEGAN_S + 60.0 * number
        heard += _recovery(number, start_s, "ana")
        ranges_m = np.full(90, 1.5 + number % 20 / 50, np.float32)
        for step in range(-50, 110):
            time_s, at = start_s + step / 5, np.interp(step / 5, [1, 5, 11, 21], corners)
            pose = Pose(stamp_s=time_s, x_m=at.real, y_m=at.imag, yaw_rad=1.57)
            scan = Scan(-0.2, 0.005, 0.1, 20.0, ranges_m, stamp_s=time_s)
            heard += [(topics.ODOM.of("cart"), pose), (SCAN.of("cart"), scan)]
    Path("episodes").mkdir()
    _record(Path("episodes", "bag"), heard)


def _recovery(number: int, time_s: float, operator: str) -> list[tuple[topics.Topic, object]]:
    about = {"rover": "cart", "task_type": "navigation"}
    trial = {"id": str(number), "subtask_id": subtask_id(number - 1), "goal": (10.0, 25.0)}
    offer = {
        "id": number,
        "request_id": str(number),
        "operator": operator,
        "mode": "drive",
        **about,
    }
    end = {"ending": "recovered", "score": 1.0, "duration_s": 21.0, "pickup_s": 1.0, "final": True}
    outcome = r.Outcome(stamp_s=time_s + 21, decision_id=number, lesson=number, **offer, **end)
    asked = (r.Candidate(operator=operator),)
    return [
        (topics.REQUESTS, r.HelpRequest(stamp_s=time_s, **trial, **about)),
        (topics.DECISIONS, r.Decision(stamp_s=time_s, candidates=asked, **offer)),
        (topics.OUTCOMES, outcome),
    ]


def _record(folder: Path, heard: list[tuple[topics.Topic, object]]) -> None:
    pack, store = RecordWire(MemoryBus(Network(), "survey")).pack, codec.typestore()
    with Writer(folder, version=9) as writer:
        links = {
            topic: writer.add_connection(f"/{topic.name}", topic.type_name, typestore=store)
            for topic in dict(heard)
        }
        for topic, record in heard:
            fields = topic.fields and topic.fields(record)
            data = pack(topic.type_name, fields) if fields else codec.encode(record)
            writer.write(
                links[topic], round(1e9 * (getattr(record, "stamp_s", 0) or BEGAN_S)), data
            )


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]))
