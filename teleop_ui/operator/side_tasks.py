"""The distractors as they are shown, for any toolkit to draw."""

from dataclasses import dataclass

from teleop_ui.operator.distractors import PUMP_FLOWS, Inbox, Tank
from teleop_ui.words import Tone

RULE = "None waiting. A reading over its limit is of high priority."


@dataclass(frozen=True)
class Post:
    text: str = RULE
    waiting: int = 0
    tally: str = ""


@dataclass(frozen=True)
class Pump:
    text: str
    running: bool
    works: bool


@dataclass(frozen=True)
class Dial:
    level: float = 0.5
    tone: Tone = "plain"
    verdict: str = ""
    trend: str = ""
    pumps: tuple[Pump, ...] = ()


def post(inbox: Inbox) -> Post:
    tally = f"{inbox.right} right · {inbox.wrong} wrong · {inbox.missed} missed"
    return Post(inbox.waiting[0].text if inbox.waiting else RULE, len(inbox.waiting), tally)


def gauge(tank: Tank) -> Dial:
    pumps = tuple(
        Pump(
            f"{flow:+d} {'failed' if repair_s else 'ON' if running else 'off'}",
            running,
            not repair_s,
        )
        for flow, running, repair_s in zip(PUMP_FLOWS, tank.running, tank.repair_s, strict=True)
    )
    trend = f"{'▲ Rising' if tank.flow > 0 else '▼ Falling'} {tank.flow:+d}"
    return Dial(
        round(tank.level * 200) / 200,
        "bad" if not tank.in_band else "warn" if tank.flow else "plain",
        "in the band" if tank.in_band else "✕ too high" if tank.level > 0.5 else "✕ too low",
        trend if tank.flow else "Steady",
        pumps,
    )
