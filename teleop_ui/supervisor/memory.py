"""What the fleet remembers of the map that the supervisor sees, and the buttons that change it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from assist_common.paths import frame_of
from assist_common.records import Instruction, RoverInfo, Spot
from assist_common.states import Action, SpotKind
from teleop_ui.screen.pane import Mark
from teleop_ui.screen.parts import Button, Field, Group, Line, Lines, card, row
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import Overview

_KINDS: dict[str, tuple[str, str]] = {
    SpotKind.STUCK: ("Robots got stuck", "#ffb020"),
    SpotKind.KEEP_OUT: ("Keep out", "#ff2d55"),
    SpotKind.PATH: ("A path worked", "#5fd38d"),
    SpotKind.ANSWER: ("An answer worked", "#5fd38d"),
}
PATCH = Field("patch", "Click the map, or type x, y and radius", 60)


def spots_of(view: Overview, robot: RoverInfo) -> list[Spot]:
    """Those of the map that this robot is on."""
    spots = view.memory.spots if view.memory and robot.id in view.roster.rovers else ()
    return [each for each in spots if (each.site, each.frame) == (robot.site, frame_of(robot))]


def spot_marks(spots: Sequence[Spot]) -> Iterator[Mark]:
    for spot in spots:
        at, colour = ((spot.centre[0], spot.centre[1]),), _KINDS[spot.kind][1]
        yield Mark("circle", at, colour, colour, radius=spot.radius_m, radius_px=4, opacity=0.25)
        yield Mark("tag", at, text=str(spot.id), size_px=10)


def memory_card(
    view: Overview, robot: str, picked: Sequence[float], *, supervisor: bool
) -> Group | None:
    """Shown once a robot has been chosen, since that also chooses the map.

    The place that was `picked` on it only fills the patch in, so a stray click changes nothing.
    """
    if view.memory is None or robot not in view.roster.rovers:
        return None
    lines = tuple(
        Line(
            str(spot.id),
            f"{_KINDS[spot.kind][0]}: {spot.text}".removesuffix(": "),
            f"{spot.centre[0]:.1f}, {spot.centre[1]:.1f}",
            release=f"{robot} {spot.id}",
        )
        for spot in spots_of(view, view.robots[robot])
    )
    patch = "{:.2f}, {:.2f}, 1".format(*picked) if len(picked) == 2 else ""
    controls = row(
        "controls",
        replace(PATCH, text=patch, about=patch),
        Button(Action.KEEP_OUT, "Keep out", values=(robot,), reads=(PATCH.name,)),
        Button(Action.FORGET_ALL, "Forget all", values=(robot,), aim=robot) if lines else None,
    )
    forget = Button(Action.FORGET, "Forget") if supervisor else None
    listed = Lines(lines, "Nothing is remembered here.", forget)
    return card(
        "memory", "Remembered on this map", listed, controls if supervisor else None, share=2
    )


def edit(view: Overview, action: str, values: Sequence[str], giver: Giver) -> None:
    robot, _, rest = " ".join(values).partition(" ")
    order = Instruction(action=action, rover=robot)
    if action == Action.FORGET:
        order = Instruction(action=action, rover=robot, request_id=rest)
    elif action == Action.KEEP_OUT:
        try:
            x_m, y_m, radius_m = map(float, rest.replace(",", " ").split())
        except ValueError:
            giver.tell("Give three numbers, such as 4.5, -2, 1: x, y and the radius.")
            return
        order = Instruction(action=action, rover=robot, point=(x_m, y_m, radius_m))
    view.instruct(order, giver)
