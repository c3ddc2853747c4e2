"""The agent for a robot that has no ROS. docs/agent.md describes `Robot`."""

import asyncio
import math
import os
import threading
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assist_common import robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.errors import AssistError, InputError
from assist_common.frame import Frame
from assist_common.link import readings
from assist_common.link.codec import FormatError, decode, encode
from assist_common.mission.team import Rover
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.records import HelpRequest, Score, Spot
from assist_common.sensors import Battery, GeoFix, Scan
from assist_common.settings import suggest
from assist_common.standard import Velocity
from assist_common.terminal import say
from assist_robot.agent.account import claim_folder
from assist_robot.agent.core import BASE, Agent, Nodes
from assist_robot.agent.dialler import Dialler
from assist_robot.agent.finding import entry_of
from assist_selector.client.asker import Asker, HelpResult
from assist_selector.client.asks import Asks

_TOPICS: dict[str, topics.Topic[Any]] = {
    "cmd_vel_topic": topics.CMD_VEL,
    "autonomy_topic": replace(topics.CMD_VEL, name="{}/autonomy"),
    "odom_topic": topics.ODOM,
    "scan_topic": readings.SCAN,
    "battery_topic": readings.BATTERY,
    "fix_topic": readings.GEO_FIX,
}


class Robot:
    """Joins the service on a thread of its own. Any thread may call its methods.

    `drive` is called on that thread with each `Velocity` for the wheels, and must return at once.
    `settings` are keys of an entry of `rovers`, such as `max_speed_mps`.
    """

    def __init__(
        self,
        state: str | os.PathLike[str],
        *,
        drive: Callable[[Velocity], object],
        server: str = "",
        code: str = "",
        ca: str | os.PathLike[str] | None = None,
        cameras: Sequence[str | Mapping[str, Any]] = (),
        log: Callable[[str], object] = say,
        **settings: Any,
    ) -> None:
        given = [cameras] if isinstance(cameras, str) else cameras
        self._lenses = [{"name": each} if isinstance(each, str) else each for each in given]
        self._settings, self._drive, self._log = settings, drive, log
        self._unused = {"battery_topic", "fix_topic"}  # It may have no such sensor.
        if "scan_pose" not in settings:
            self._unused.add("scan_topic")
        checked = self._entry("")  # A wrong setting must not cost the code.
        self._cameras = [camera.name or camera.topic for camera in checked.cameras or ()]
        folder = Path(state).expanduser()
        self._send: dict[str, Callable[[Any], None]] = {}
        self._open: dict[Future[HelpResult], Asker] = {}
        self.to_avoid: tuple[Spot, ...] = ()
        self._closing = False
        self._ended: Future[None] = Future()
        started: Future[None] = Future()
        run = partial(self._run, folder, server, code, Path(ca) if ca else None, started)
        self._thread = threading.Thread(target=self._live, args=(run, started), daemon=True)
        self._thread.start()
        started.result()

    def __enter__(self) -> "Robot":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def connected(self) -> bool:
        return self._agent.connection.connected

    def close(self) -> None:
        """`drive` is given a last zero. Raises what ended the agent, if anything did."""
        self._closing = True
        self._thread.join()
        self._ended.result()

    def autonomy(self, speed_mps: float, turn_rps: float = 0.0, side_mps: float = 0.0) -> None:
        """What the robot's own program wants, 5 times a second or more. It may be held back."""
        wanted = Velocity(speed_mps=speed_mps, turn_rps=turn_rps, side_mps=side_mps)
        self._publish("autonomy_topic", _checked(wanted))

    def odometry(self, x_m: float, y_m: float, yaw_rad: float, **motion: float) -> None:
        """`motion` may hold `speed_mps`, `turn_rps`, `side_mps`, `roll_rad` and `pitch_rad`."""
        given: dict[str, Any] = {"x_m": x_m, "y_m": y_m, "yaw_rad": yaw_rad, **motion}
        self._publish("odom_topic", _checked(Pose(stamp_s=time.time(), **given)))

    def picture(self, image: bytes | NDArray[np.uint8], camera: str = "") -> None:
        """A JPEG or PNG, or rows of RGB or grey pixels. No `camera` means the first."""
        name = camera or next(iter(self._cameras), "")
        if name not in self._cameras:
            cure = suggest(name, self._cameras) if self._cameras else "name it in `cameras`"
            raise InputError(f"there is no camera {name!r:.70}; {cure}")
        self._publish(f"camera {name}", _picture_of(image))

    def scan(self, ranges_m: Sequence[float], first_rad: float, step_rad: float) -> None:
        """Angles are anticlockwise from ahead. The laser is at `scan_pose`, or the centre."""
        ranges = np.array(ranges_m, np.float32)
        self._publish("scan_topic", Scan(first_rad, step_rad, 0.0, math.inf, ranges, "base_link"))

    def battery(self, share: float, volts: float = math.nan, *, charging: bool = False) -> None:
        if not 0 <= share <= 1:
            raise InputError(f"share: expected 0 to 1, found {share}")
        self._publish("battery_topic", _checked(Battery(share, volts, bool(charging))))

    def fix(self, latitude_deg: float, longitude_deg: float) -> None:
        self._publish("fix_topic", _checked(GeoFix(latitude_deg, longitude_deg)))

    def ask(self, task_type: str, reason: str, **more: Any) -> "Future[HelpResult]":
        """`more` are the other fields of the action's goal. Cancel the result to withdraw."""
        name = more.pop("request_id", "") or uuid.uuid4().hex
        request = HelpRequest(
            **{"difficulty": 1.0, "priority": 1.0, **more},
            stamp_s=time.time(),
            id=name,
            rover=self.id,
            task_type=task_type,
            reason=reason,
        )
        result: Future[HelpResult] = Future()
        self._check()
        self._loop.call_soon_threadsafe(self._ask, _checked(request), result)
        return result

    def score(self, result: HelpResult, score: float, *, complete: bool = True) -> None:
        """Judge the help, from 0 to 1, within the request's `score_within_s`."""
        if not 0 <= score <= 1:
            raise InputError(f"score: expected 0 to 1, found {score}")
        judged = Score(request_id=result.request_id, rover=self.id, lease_id=result.lease_id)
        self._publish("score", replace(judged, score=float(score), complete=bool(complete)))

    def _entry(self, robot: str) -> Rover:
        if named := [key for key in self._settings if key.endswith("_topic")]:
            raise InputError(f"{named[0]}: a robot without ROS has no topics; leave it out")
        if "arm" in self._settings:
            raise InputError("arm: needs ROS's topics; run `assist agent` on the robot")
        cameras = [{**lens, "topic": f"camera_{n}"} for n, lens in enumerate(self._lenses)]
        own = {key: _TOPICS[key].of("robot").name for key in _TOPICS.keys() - self._unused}
        return entry_of({**self._settings, **own, "cameras": cameras}, robot)

    def _check(self) -> None:
        if self._ended.done():
            raise self._ended.exception() or AssistError("the robot has been closed")

    def _publish(self, what: str, record: object) -> None:
        self._check()
        if what in self._unused:
            self._unused = self._unused - {what}
            self._loop.call_soon_threadsafe(lambda: self._agent.describe(self._entry(self.id)))
        self._send[what](record)

    def _live(self, run: Callable[[], Any], started: "Future[None]") -> None:
        failure: Exception | None = None
        try:
            asyncio.run(run())
            self._ended.set_result(None)
        except Exception as error:
            self._ended.set_exception(failure := error)
        futures: list[Future[Any]] = [started, *self._open]
        for waiting in futures:
            if not waiting.done():
                waiting.set_exception(failure or AssistError("the robot has been closed"))

    async def _run(
        self, folder: Path, server: str, code: str, ca: Path | None, started: "Future[None]"
    ) -> None:
        with claim_folder(folder):
            await (dialler := Dialler(folder, server, ca)).enrol(code)
            self.id, self._loop, nodes = dialler.robot, asyncio.get_running_loop(), Nodes()
            self._join(nodes.bus(BASE), rover := self._entry(self.id))
            self._agent = Agent(nodes, dialler, rover, self._log)
            started.set_result(None)
            await self._agent.run(lambda: self._closing)

    def _join(self, bus: Bus, rover: Rover) -> None:
        bus.subscribe(robot_topics.cmd_vel(rover), self._drive)
        bus.subscribe(topics.TO_AVOID.of(rover.id), lambda n: setattr(self, "to_avoid", n.spots))
        for key in _TOPICS.keys() - {"cmd_vel_topic"}:
            self._send[key] = bus.publisher(_TOPICS[key].of("robot"))
        for name, topic in zip(self._cameras, robot_topics.cameras(rover), strict=True):
            self._send[f"camera {name}"] = bus.publisher(topic)
        self._asks = Asks(bus, self._review)
        self._send["score"] = self._asks.send_score

    def _ask(self, request: HelpRequest, result: "Future[HelpResult]") -> None:
        self._open[result] = self._asks.open(request)

    def _review(self) -> None:
        for result, asker in [*self._open.items()]:
            if result.cancelled():
                asker.withdraw()
            if asker.result:
                del self._open[result]
                if result.set_running_or_notify_cancel():
                    result.set_result(asker.result)


def _checked(record: Any) -> Any:
    """With the types that its class declares, so that a mistake is raised where it is made."""
    try:
        return decode(type(record), encode(record))
    except (FormatError, TypeError) as error:
        raise InputError(str(error)) from None


def _picture_of(image: bytes | NDArray[np.uint8]) -> Frame | Packed:
    if isinstance(image, bytes | bytearray):
        return Packed(time.time(), bytes(image))
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise InputError("picture: expected a JPEG, a PNG, or uint8 rows of RGB or grey pixels")
    (height, width), encoding = pixels.shape[:2], "rgb8" if pixels.ndim == 3 else "mono8"
    return Frame(time.time(), width, height, pixels[:1].size, encoding, pixels.tobytes())
