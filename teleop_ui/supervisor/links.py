"""Each remote robot's link, in a supervisor's words."""

from assist_common.records import Link
from teleop_ui.words import Remark

OFFLINE = "offline"
SILENT_S = 5.0
FAIR_S, POOR_S = 0.15, 0.5  # Of the round trip and its jitter.
FAIR_BITS_PER_S, POOR_BITS_PER_S = 1e6, 150e3


def quality(link: Link | None) -> Remark:
    if link is None or not link.connected:
        return Remark("warn", OFFLINE)
    delay_s, rate = link.round_trip_s + link.jitter_s, link.bits_per_s or FAIR_BITS_PER_S
    figures = f"{link.round_trip_s * 1000:.0f}\N{NO-BREAK SPACE}ms"
    figures += f", {link.bits_per_s / 1e6:.2g}\N{NO-BREAK SPACE}Mbit/s" if link.bits_per_s else ""
    if delay_s > POOR_S or rate < POOR_BITS_PER_S:
        return Remark("warn", f"poor link ({figures})")
    word = "fair" if delay_s > FAIR_S or rate < FAIR_BITS_PER_S else "good"
    return Remark("plain", f"{word} link ({figures})")


def duplicate(link: Link | None) -> str:
    if link is None or not link.duplicate:
        return ""
    return (
        f"A second agent uses its credential, from {link.duplicate}. "
        "Stop that agent, or revoke the robot and add it again."
    )
