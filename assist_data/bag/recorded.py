"""Which topics a run records."""

from typing import Any

from assist_common import robot_topics, topics
from assist_common.mission.model import Mission
from assist_common.topics import Delivery, Topic

TRANSFORMS: tuple[Topic[Any], ...] = (
    Topic("/tf", "tf2_msgs/msg/TFMessage", Delivery.STREAM),
    Topic("/tf_static", "tf2_msgs/msg/TFMessage", Delivery.HISTORY),
)
MAX_WAIT_S = 60.0  # Of a request's wait in the queue, so much is filmed.
_SHARED: tuple[Topic[Any], ...] = (
    topics.RUN_INFO,
    topics.SITE_MAP,
    topics.ROSTER,
    topics.BOARD,
    topics.REQUESTS,
    topics.DECISIONS,
    topics.REPLIES,
    topics.RESPONSES,
    topics.SCORES,
    topics.PATHS,
    topics.OUTCOMES,
    topics.INSTRUCTIONS,
    topics.RECEIPTS,
    topics.STOP,
    topics.RELEASE,
    topics.STOPS,
    topics.REFUSALS,
    topics.STUDY_EVENTS,
    topics.PRESENCE,
    topics.DIAGNOSTICS,
)
_ROVER: tuple[Topic[Any], ...] = (
    topics.CONTROL,
    topics.SAFETY,
    topics.SHAPE,
    topics.OPERATOR_COMMAND,
    topics.AUTONOMY_COMMAND,
    topics.TOOL_COMMAND,
    topics.TOOL_STATE,
    topics.PLAN,
    topics.VERDICT,
    topics.MOBILITY,
    topics.IMU,
)


def recorded_cameras(mission: Mission) -> list[tuple[str, Topic[Any]]]:
    """Each with its robot. A remote robot sends its own as video."""
    rovers = mission.rovers if mission.record.bag and mission.record.camera else ()
    local = (rover for rover in rovers if not rover.remote)
    return [(rover.id, camera) for rover in local for camera in robot_topics.cameras(rover)]


def recorded_topics(mission: Mission) -> list[Topic[Any]]:
    """All but the cameras."""
    if not mission.record.bag:
        return []
    chosen = [*_SHARED, topics.CLOCK] if mission.simulated_rovers else [*_SHARED]
    for rover in mission.rovers:
        chosen += [topic.of(rover.id) for topic in _ROVER]
        chosen += [robot_topics.odom(rover), robot_topics.cmd_vel(rover)]
        chosen += [topics.ARM_STATE.of(rover.id)] if rover.arm else []
    personal: list[Topic[Any]] = [topics.INDICATORS, topics.BRIEFING]
    if mission.record.raw_physiology:
        personal.append(topics.SAMPLES)
    return chosen + [topic.of(operator.id) for operator in mission.operators for topic in personal]
