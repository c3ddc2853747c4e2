"""Every topic, with its type and delivery, shared by both ends.

Names are relative, so a namespace moves the whole stack. `{}` stands for a rover or operator id.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any, Generic, TypeVar

from assist_common import records as r
from assist_common import standard as s
from assist_common.convert import from_message, stamp_fields

T = TypeVar("T")


class Delivery(Enum):
    """STATE keeps the last message for late joiners, HISTORY the last thousand.

    EVENTS and WHOLE are reliable, with a long and a short queue. LOSSY is best effort, and a STREAM
    is sent reliably but read best effort.
    """

    STATE = "state"
    HISTORY = "history"
    EVENTS = "events"
    WHOLE = "whole"
    STREAM = "stream"
    LOSSY = "lossy"


def _as_it_is(message: Any) -> Any:
    return message


@dataclass(frozen=True)
class Topic(Generic[T]):
    """On ROS, `read` makes a record of each message, and `fields` says what a record's holds."""

    name: str
    type_name: str
    delivery: Delivery
    read: Callable[[Any], T] = _as_it_is
    fields: Callable[[T], s.Fields] | None = None  # A record of assist_msgs needs none.
    record: type[T] | None = None  # Of assist_msgs.
    depth: int = 0  # Of the queue, if not the usual one of its delivery.

    @property
    def raw(self) -> "Topic[Any]":
        """The same topic with ROS's own messages, for code that needs more than the record."""
        return Topic(self.name, self.type_name, self.delivery)

    def of(self, owner: str) -> "Topic[T]":
        return replace(self, name=self.name.format(owner))


def _own(name: str, record: type[T], delivery: Delivery) -> Topic[T]:
    return Topic(
        name,
        f"assist_msgs/msg/{record.__name__}",
        delivery,
        partial(from_message, record),
        record=record,
    )


REQUESTS = _own("assist/requests", r.HelpRequest, Delivery.EVENTS)
DECISIONS = _own("assist/decisions", r.Decision, Delivery.HISTORY)
OUTCOMES = _own("assist/outcomes", r.Outcome, Delivery.HISTORY)
SCORES = _own("assist/scores", r.Score, Delivery.EVENTS)
BOARD = _own("assist/board", r.Board, Delivery.STATE)
ROSTER = _own("assist/roster", r.Roster, Delivery.STATE)
RUN_INFO = _own("assist/run", r.RunInfo, Delivery.STATE)
PRESENCE = _own("assist/presence", r.Presence, Delivery.EVENTS)
# The next heartbeat serves better than a lost one that is sent again seconds later.
HEARTBEATS = replace(PRESENCE, delivery=Delivery.LOSSY)
REPLIES = _own("assist/replies", r.Reply, Delivery.EVENTS)
INSTRUCTIONS = _own("assist/instructions", r.Instruction, Delivery.EVENTS)
RECEIPTS = _own("assist/receipts", r.Receipt, Delivery.EVENTS)
STOP = _own("assist/stop", r.Stop, Delivery.EVENTS)
# One lost packet holds a reliable stream up for seconds. This reader hears the next repeat instead.
STOP_REPEATS = replace(STOP, delivery=Delivery.LOSSY)
RELEASE = _own("assist/release", r.Release, Delivery.EVENTS)
STOPS = _own("assist/stops", r.Stops, Delivery.STATE)
REFUSALS = _own("assist/refusals", r.Refusal, Delivery.EVENTS)
RESPONSES = _own("assist/responses", r.Reply, Delivery.HISTORY)
SUGGESTIONS = _own("assist/suggestions", r.Suggestion, Delivery.EVENTS)
PATHS = _own("assist/paths", r.PathReport, Delivery.EVENTS)
MEMORY = _own("assist/memory", r.Spots, Delivery.STATE)
LINKS = _own("assist/links", r.Links, Delivery.EVENTS)
SITTING = _own("assist/study/sitting", r.Sitting, Delivery.STATE)
STUDY_EVENTS = _own("assist/study/events", r.Event, Delivery.EVENTS)
SITE_MAP = _own("assist/site_map", r.SiteMap, Delivery.STATE)

INDICATORS = _own("assist/operators/{}/indicators", r.Indicators, Delivery.STATE)
SAMPLES = _own("assist/operators/{}/samples", r.Samples, Delivery.EVENTS)
BRIEFING = _own("assist/operators/{}/briefing", r.Briefing, Delivery.STATE)
QUESTION = _own("assist/operators/{}/question", r.HelpRequest, Delivery.STATE)
EARLIER = _own("assist/operators/{}/earlier", r.Earlier, Delivery.STATE)
CLAIMS = _own("assist/operators/{}/claims", r.Claim, Delivery.EVENTS)

OPERATOR_COMMAND = _own("{}/operator_command", r.Command, Delivery.LOSSY)
AUTONOMY_COMMAND = _own("{}/autonomy_command", r.Command, Delivery.LOSSY)
CONTROL = _own("{}/control", r.ControlState, Delivery.STATE)
SAFETY = _own("{}/safety", r.Safety, Delivery.STATE)
SHAPE = _own("{}/shape", r.RobotShape, Delivery.STATE)
TO_AVOID = _own("{}/to_avoid", r.Spots, Delivery.STATE)
TOOL_COMMAND = _own("{}/tool/command", r.ToolCommand, Delivery.STREAM)
TOOL_STATE = _own("{}/tool/state", r.ToolState, Delivery.STATE)
ARM_STATE = _own("{}/arm/state", r.ArmState, Delivery.STATE)
PLAN = _own("{}/plan", r.Plan, Delivery.STATE)
VERDICT = _own("{}/verdict", r.Verdict, Delivery.STATE)
MOBILITY = _own("{}/mobility", r.Mobility, Delivery.LOSSY)
LOOKS = _own("{}/looks", r.Look, Delivery.EVENTS)
VIDEO = replace(_own("{}/video", r.Footage, Delivery.EVENTS), depth=60)
TRACE = _own("{}/trace", r.Trace, Delivery.EVENTS)

CMD_VEL = Topic(
    "{}/cmd_vel", "geometry_msgs/msg/Twist", Delivery.STREAM, s.velocity_of, s.twist_fields
)
CMD_VEL_STAMPED = replace(
    CMD_VEL, type_name="geometry_msgs/msg/TwistStamped", fields=s.twist_stamped_fields
)
AUTONOMY_VELOCITY = replace(CMD_VEL, name="{}/autonomy_velocity")  # In an agent, and in bags.
ODOM = Topic("{}/odom", "nav_msgs/msg/Odometry", Delivery.STREAM, s.pose_of, s.odometry_fields)
IMU = Topic("{}/imu", "sensor_msgs/msg/Imu", Delivery.STREAM, s.imu_of, s.imu_fields)
CAMERA: Topic[Any] = Topic(
    "{}/camera/image_raw", "sensor_msgs/msg/Image", Delivery.STREAM, s.frame_of
)
COMPRESSED_CAMERA = replace(CAMERA, type_name="sensor_msgs/msg/CompressedImage", read=s.packed_of)
CLOCK: Topic[float] = Topic(
    "/clock",
    "rosgraph_msgs/msg/Clock",
    Delivery.STREAM,
    fields=lambda t: {"clock": stamp_fields(t)},
    depth=1,
)

# A simulated rover's, by ROS's conventions.
JPEG: Topic[Any] = replace(COMPRESSED_CAMERA, name=f"{CAMERA.name}/compressed")
CAMERA_INFO: Topic[Any] = Topic(
    "{}/camera/camera_info", "sensor_msgs/msg/CameraInfo", Delivery.STREAM
)
JOINT_STATES: Topic[Any] = Topic("{}/joint_states", "sensor_msgs/msg/JointState", Delivery.STREAM)
DESCRIPTION: Topic[str] = Topic(
    "{}/robot_description", "std_msgs/msg/String", Delivery.STATE, fields=lambda t: {"data": t}
)
ROUTE = Topic("{}/route", "nav_msgs/msg/Path", Delivery.STATE, fields=s.path_fields)
MARKERS: Topic[Any] = Topic("assist/markers", "visualization_msgs/msg/MarkerArray", Delivery.STATE)
TERRAIN: Topic[Any] = replace(MARKERS, name="assist/terrain")

JOY: Topic[Any] = Topic("assist/operators/{}/joy", "sensor_msgs/msg/Joy", Delivery.STREAM)
DIAGNOSTICS = Topic(
    "/diagnostics",
    "diagnostic_msgs/msg/DiagnosticArray",
    Delivery.EVENTS,
    s.diagnostics_of,
    s.diagnostics_fields,
)

# Between the rover's base and the simulator.
WHEELS = replace(CMD_VEL, name="{}/sim/wheels")
TRUTH = replace(ODOM, name="{}/sim/truth")
WORK_AREA = replace(TOOL_STATE, name="{}/sim/work_area", delivery=Delivery.STREAM)
GAZEBO_WHEELS = replace(WHEELS, name="{}/sim/gazebo/wheels")
GAZEBO_TRUTH = replace(TRUTH, name="{}/sim/gazebo/truth")
PLACE = Topic("{}/sim/place", "geometry_msgs/msg/Pose", Delivery.EVENTS, s.place_of, s.place_fields)
