"""When a study's subject may be sensed."""

from assist_common.records import Briefing
from assist_common.states import Availability, Phase


def objection(briefing: Briefing | None, state: str) -> str:
    """Why their sensors must be closed, or "". What is not known yet counts against sensing."""
    if briefing is None or briefing.phase == Phase.CONSENT:
        return "off until consent"
    if briefing.phase == Phase.DONE:
        return "off after the sitting"
    return "off while absent" if state == Availability.ABSENT else ""
