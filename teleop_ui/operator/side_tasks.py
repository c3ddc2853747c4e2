"""The side tasks as they are shown: the messages, and the tank."""

from teleop_ui.operator.distractors import BAND, PUMP_FLOWS, Distractors, Inbox, Tank
from teleop_ui.screen.pane import Mark, Pane
from teleop_ui.screen.parts import Button, Group, Text, card, column, row

RULE = "None waiting. A reading over its limit is of high priority."
WIDTH_PX = 236


def cards(tasks: Distractors) -> Group | None:
    shown = [_messages(tasks.inbox)] if tasks.inbox else []
    shown += [_tank(tasks.tank)] if tasks.tank else []
    return Group("side", "column", tuple(shown), width_px=WIDTH_PX) if shown else None


def _messages(inbox: Inbox) -> Group:
    waiting = inbox.waiting
    return card(
        "inbox",
        "Messages",
        Text(waiting[0].text if waiting else RULE, "strong" if waiting else "muted", "message", 1),
        Text(f"{inbox.right} right · {inbox.wrong} wrong · {inbox.missed} missed"),
        Group("answers", "grid", (Button("high", "High", "H"), Button("low", "Low", "L"))),
        aside=f"! {len(waiting)} waiting" if waiting else "",
        tone="warn" if waiting else "plain",
    )


def _tank(tank: Tank) -> Group:
    trend = f"{'▲ Rising' if tank.flow > 0 else '▼ Falling'} {tank.flow:+d}"
    pumps = (_pump(tank, index) for index in range(len(PUMP_FLOWS)))
    state = Text(trend if tank.flow else "Steady", "strong", share=1)
    controls = column("pumps", state, *pumps, share=3)
    return card(
        "tank",
        "Tank",
        row("gauge", _glass(round(tank.level * 200) / 200), controls, share=1),
        aside="in the band" if tank.in_band else "✕ too high" if tank.level > 0.5 else "✕ too low",
        tone="bad" if not tank.in_band else "warn" if tank.flow else "plain",
    )


def _pump(tank: Tank, index: int) -> Button:
    key, running, failed = str(index + 1), tank.running[index], tank.repair_s[index] > 0
    text = f"{PUMP_FLOWS[index]:+d} {'failed' if failed else 'ON' if running else 'off'}"
    return Button(f"pump_{key}", text, key, enabled=not failed, lit=running)


def _glass(level: float) -> Pane:
    top = 2 * level - 1
    liquid = Mark("polygon", ((-1, -1), (1, -1), (1, top), (-1, top)), fill="#4f8fe6")
    band = (Mark("line", ((-1, 2 * at - 1), (1, 2 * at - 1)), "text", width_px=2) for at in BAND)
    return Pane("glass", f"Level {level:.0%}", fill="ground", stretched=True, marks=(liquid, *band))
