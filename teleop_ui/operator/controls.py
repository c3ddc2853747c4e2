"""What the operator holds now: keys, the mouse and a gamepad. Times are on the steady clock."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

FINE_SHARE = 0.25
TRIGGER_HOLD_S = 0.3  # A tap is repeated for this long, as commands travel best effort.
PAD_DEADZONE = 0.15
PAD_LOST_S = 0.5
# Their places in sensor_msgs/Joy, from game_controller_node and from the page.
PAD_BUTTONS = {0: "a", 1: "b", 2: "x", 3: "y", 10: "rb", 11: "up", 13: "left", 14: "right"}
PAD_CREEP = (4, 9)  # LB: from joy_node, and from those two.
PAD_AXES = (4, 6)  # How many those two have. joy_node's third is a trigger, which rests at 1.
MOVES = frozenset(
    {"up", "down", "left", "right", "spin_left", "spin_right", "raise", "lower", "pull"}
)
HELD_ACTIONS = MOVES | {"fine", "twist", "creep"}


@dataclass(frozen=True, slots=True)
class Stick:
    """The input as the operator sees it on screen. Axes are -1 to 1; `spin` is anticlockwise."""

    right: float = 0.0
    up: float = 0.0
    spin: float = 0.0
    trigger: bool = False
    age_s: float = 0.0
    lift: float = 0.0  # Out of the screen. This and the tilts are only for six axes.
    tilt_right: float = 0.0
    tilt_up: float = 0.0


class Controls:
    """Hold-to-move input. Keys win over the mouse, and the mouse over the gamepad.

    After `clear`, nothing moves until a key or the mouse is pressed anew, or the stick is centred.
    """

    def __init__(self) -> None:
        self.six_axes = False
        self.slow = False  # As if "fine" were held. It outlasts `clear`, so that nothing speeds up.
        self._held: dict[Hashable, str] = {}
        self._drag = (0.0, 0.0)
        self._trigger_until_s = -math.inf
        self._pad = (0.0, 0.0, 0.0, 0.0)  # Each stick's push to the left, and upwards.
        self._pad_heard_s = -math.inf
        self._pad_centred = False
        self._pad_buttons: frozenset[str] = frozenset()
        self._pad_creep = False

    @property
    def held(self) -> frozenset[str]:
        return frozenset(self._held.values())

    def press(self, source: Hashable, action: str) -> None:
        """`source` is the key or button, so that two of them can hold one action."""
        self._held[source] = action
        if action == "pull":
            self._drag = (0.0, 0.0)

    def release(self, source: Hashable) -> None:
        self._held.pop(source, None)

    def latch(self, action: str) -> None:
        """Hold it until the next call or `clear`, as a mouse cannot hold two things."""
        if self._held.pop(("latch", action), None) is None:
            self._held["latch", action] = action

    def creeping(self, now_s: float) -> bool:
        return "creep" in self.held or (self._pad_creep and self.pad_connected(now_s))

    def drag(self, right: float, up: float) -> None:
        self._drag = (_clip(right), _clip(up))

    def pull_trigger(self, now_s: float) -> None:
        self._trigger_until_s = now_s + TRIGGER_HOLD_S

    def clear(self) -> None:
        self._held.clear()
        self._trigger_until_s = -math.inf
        self._pad_centred = False

    def pad_connected(self, now_s: float) -> bool:
        return now_s - self._pad_heard_s < PAD_LOST_S

    def on_pad(self, axes: Sequence[float], buttons: Sequence[int], now_s: float) -> frozenset[str]:
        """Take a Joy message, where left and up are positive. Returns the buttons newly pressed."""
        used = axes[: 4 if self.six_axes and len(axes) in PAD_AXES else 2]
        left, up, spin, lift = map(_past_deadzone, (*used, 0.0, 0.0, 0.0, 0.0)[:4])
        down = frozenset(name for n, name in PAD_BUTTONS.items() if any(buttons[n : n + 1]))
        if not self.pad_connected(now_s):  # What is held as a pad appears was not meant for us.
            self._pad_centred, self._pad_buttons = False, down | self._pad_buttons
        pressed, self._pad_buttons = down - self._pad_buttons, down
        self._pad = left, up, spin, lift
        self._pad_centred = self._pad_centred or not any(self._pad)
        self._pad_creep = any(buttons[n] for n in PAD_CREEP if n < len(buttons))
        self._pad_heard_s = now_s
        return pressed

    def stick(self, now_s: float) -> Stick:
        held = self.held
        stick = Stick(trigger=now_s < self._trigger_until_s)
        right, up = _axis(held, "right", "left"), _axis(held, "up", "down")
        spin, lift = _axis(held, "spin_left", "spin_right"), _axis(held, "raise", "lower")
        twisted, fine = "twist" in held, self.slow or "fine" in held
        if "pull" in held and not (right or up):
            right, up = self._drag
        pushed = self._pad_centred and self.pad_connected(now_s) and any(self._pad)
        if pushed and not (right or up or spin or lift):
            left, up, spin, lift = self._pad
            right, stick = 0.0 - left, replace(stick, age_s=now_s - self._pad_heard_s)
            twisted, fine = twisted or "x" in self._pad_buttons, fine or "rb" in self._pad_buttons
            up = 0.0 if twisted and not self.six_axes else up
        right, up, spin, lift = (a * (FINE_SHARE if fine else 1.0) for a in (right, up, spin, lift))
        if twisted and self.six_axes:
            return replace(stick, spin=spin, lift=lift, tilt_right=right, tilt_up=up)
        if twisted and right:
            right, spin = 0.0, -right
        return replace(stick, right=right, up=up, spin=spin, lift=lift)


def _axis(held: frozenset[str], more: str, less: str) -> float:
    return (1.0 if more in held else 0.0) - (1.0 if less in held else 0.0)


def _clip(value: float) -> float:
    return max(-1.0, min(1.0, value)) if math.isfinite(value) else 0.0


def _past_deadzone(axis: float) -> float:
    travel = max(abs(_clip(axis)) - PAD_DEADZONE, 0.0) / (1.0 - PAD_DEADZONE)
    return math.copysign(travel, axis) if travel else 0.0
