"""The `apprentice` section, and the limits that a router holds an apprentice to."""

from dataclasses import dataclass
from pathlib import Path

from assist_common.settings import Share

APPRENTICE = "apprentice"  # Stands where an operator's id would.
MAX_PATH_M = 6.0
MAX_SPEED_MPS, MAX_SPEED_SHARE = 0.3, 0.5  # The second is of an operator's limit.


@dataclass(frozen=True, kw_only=True)
class ApprenticeSettings:
    model: Path | None = None  # What `assist learn` wrote. A service can begin with none.
    retrain: bool = True  # Only a service does.
    least_score: Share = 0.8  # Of an episode that is learned from.
