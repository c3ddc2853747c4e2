"""A service learns again from its own bags: `python -m assist_learning.helping.retraining DIR`."""

import os
import sys
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.mission.file import read_mission
from assist_learning.apprentice.policy import (
    FILE_NAME,
    Apprentice,
    read_apprentice,
    write_apprentice,
)
from assist_learning.helping.learning import read_schooling

FOLDER = "apprentice"


def in_use(folder: Path, settings: ApprenticeSettings) -> Apprentice | None:
    """The version that the service has kept, or else the mission's."""
    if settings.retrain and (folder / FOLDER / FILE_NAME).exists():
        return read_apprentice(folder / FOLDER)
    return read_apprentice(settings.model) if settings.model else None


def retrain(folder: Path, settings: ApprenticeSettings) -> str:
    """Keeps the new version only if it does better on the episodes held out. Says what it did."""
    schooling, old = read_schooling([folder], settings.least_score), in_use(folder, settings)
    new = schooling.train()
    error, idle = schooling.judge(new).error, schooling.judge_idleness(new).error
    rival = min(schooling.judge(old).error, idle) if old else idle
    figures = (
        f"{error:.2f} radii from people's ways, against {rival:.2f}, "
        f"on {len(schooling.held_out)} episodes held out"
    )
    if not error < rival:
        return f"a new version was no better, and was dropped: {figures}"
    (folder / FOLDER).mkdir(exist_ok=True)
    write_apprentice(new, folder / FOLDER)
    return f"a new version is in use: {figures}"


if __name__ == "__main__":
    os.nice(19)
    state = Path(sys.argv[1])
    try:
        print(
            retrain(state, read_mission(state / "mission.yaml").apprentice or ApprenticeSettings())
        )
    except InputError as error:
        print(f"it cannot learn yet: {error}")
