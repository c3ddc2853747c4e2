"""The names under which a bag stores topics, so that nothing live hears it when it is played."""

from assist_common import topics

PREFIX = "/recorded"
# Users' scripts read these two by name, and a robot heeds an outcome only of its own open request.
_UNCHANGED = tuple(f"/{topic.name}" for topic in (topics.DECISIONS, topics.OUTCOMES))


def stored_name(live: str) -> str:
    """`live` is a topic's full name."""
    return live if live.endswith(_UNCHANGED) else f"{PREFIX}{live}"


def live_name(stored: str) -> str:
    """Bags of earlier releases and of `ros2 bag record` have the live names already."""
    return stored.removeprefix(PREFIX) if stored.startswith(f"{PREFIX}/") else stored
