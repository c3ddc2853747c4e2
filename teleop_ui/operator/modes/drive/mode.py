"""The keys turn the wheels. The router slows the robot for the picture's age, and this says why."""

from collections.abc import Mapping
from dataclasses import replace

from assist_common.pace import PROMPT_S, delay_share, speed_share
from assist_common.paths import stance_of
from assist_common.records import Command, HelpRequest
from assist_tasks.base import Task
from teleop_ui.operator import overlay, views
from teleop_ui.operator.modes.base import Hand
from teleop_ui.operator.modes.drive.foresight import Foresight
from teleop_ui.operator.modes.moving import Moving
from teleop_ui.operator.modes.path.view import sent
from teleop_ui.operator.overlay import Figure
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.pane import Chip
from teleop_ui.screen.parts import Part
from teleop_ui.words import Remark

GHOST = "#ffd60a"


class Drive(Moving):
    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self._foresight = Foresight()

    @staticmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        return True

    def keys(self, hand: Hand) -> Mapping[str, str]:
        sideways = self.situation.senses.info.side_mps
        sides = {"spin_left": "Left", "spin_right": "Right"} if sideways else {}
        creep = {"creep": "Creep"} if self.situation.has_camera else {}
        return {**self.situation.task.keys, **sides, "fine": "Slow", **creep}

    def command(self, hand: Hand) -> Command:
        stick = hand.stick
        side = stick.spin if self.situation.senses.info.side_mps else 0.0
        return Command(drive=stick.up, turn=(stick.spin - side) or 0.0 - stick.right, side=side)

    def view(self, hand: Hand) -> list[Part]:
        camera = replace(views.camera(self.situation, limits=True), steerable=hand.driving)
        maps, ghost = views.maps_to_drive_by(self.situation), self._ghost(hand)
        if ghost:
            speed_mps = self.situation.senses.info.speed_mps * self._delay_share
            trip_s = self.situation.round_trip_s
            told = Chip(f"{trip_s:.1f} s round trip: up to {speed_mps:.2g} m/s", "info")
            camera = replace(camera, high=(*camera.high, told))
        figures = ghost or self._running_path()
        maps = [overlay.on_map(each, figures) if each.name == "map" else each for each in maps]
        return [overlay.on_camera(camera, figures, self.situation) if figures else camera, *maps]

    def note_sent(self, command: Command) -> None:
        info, limits = self.situation.senses.info, self.situation.limits
        share = self._delay_share
        if limits.has_camera:
            age_s = max(command.picture_age_s, limits.picture_age_s)
            share *= speed_share(age_s, limits, creep=command.creep)
        velocity_mps = complex(command.drive * info.speed_mps, command.side * info.side_mps)
        turn_rps = command.turn * info.turn_rps
        self._foresight.note(share * velocity_mps, share * turn_rps, self.situation.steady_s())

    @property
    def _delay_share(self) -> float:
        speed_mps, blind_m = self.situation.senses.info.speed_mps, self.situation.limits.blind_m
        return delay_share(self.situation.round_trip_s, speed_mps, blind_m)

    def _running_path(self) -> list[Figure]:
        """An operator who is free goes on seeing the robot that they last helped."""
        seat = self.situation.seat
        own = (each for each in seat.paths.tickets if each.request.rover == seat.rover)
        return [figure for each in own for figure in sent(each.path, self.situation.shape)]

    def _ghost(self, hand: Hand) -> list[Figure]:
        """A browser's own leg is still to come, so what is held is taken to be held for it."""
        situation, pose = self.situation, self.situation.senses.trail.pose
        if pose is None or not hand.driving or self.situation.round_trip_s <= PROMPT_S:
            return []
        until_s = situation.steady_s() + situation.seat.link.round_trip_s
        since_s = min(until_s - self.situation.round_trip_s, situation.steady_s())
        stance = self._foresight.stance(stance_of(pose), since_s, until_s)
        return [
            Figure(overlay.footprint(stance, situation.shape), GHOST, dashed=True),
            Figure(overlay.nose(stance, situation.shape), "", GHOST, 0.5),
        ]

    def hindrance(self, hand: Hand) -> Remark | None:
        return self.picture_hindrance(hand)
