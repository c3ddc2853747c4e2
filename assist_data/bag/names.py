"""The names under which a bag stores topics, so that nothing live hears it when it is played."""

PREFIX = "/recorded"


def stored_name(live: str) -> str:
    """`live` is a topic's full name."""
    return f"{PREFIX}{live}"


def live_name(stored: str) -> str:
    """Bags of earlier releases and of `ros2 bag record` have the live names already."""
    return stored.removeprefix(PREFIX) if stored.startswith(f"{PREFIX}/") else stored
