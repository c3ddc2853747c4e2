"""What the middleware needs for a run's many processes."""

import os
from collections.abc import Mapping

# Without multicast, Cyclone DDS admits nine processes to a machine.
_CYCLONE = "<Discovery><MaxAutoParticipantIndex>100</MaxAutoParticipantIndex></Discovery>"


def dds_environment(given: Mapping[str, str] | None = None) -> dict[str, str]:
    """The user's own configuration of Cyclone is left as it is."""
    return {"CYCLONEDDS_URI": os.environ.get("CYCLONEDDS_URI") or _CYCLONE}
