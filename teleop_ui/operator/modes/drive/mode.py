"""The keys turn the wheels. The router slows the robot for the picture's age, and this says why."""

from collections.abc import Mapping
from dataclasses import replace

from assist_common.pace import speed_share
from assist_common.records import Command, HelpRequest
from assist_tasks.base import Task
from teleop_ui.operator import views
from teleop_ui.operator.modes.base import Hand
from teleop_ui.operator.modes.moving import Moving
from teleop_ui.screen.parts import Part
from teleop_ui.words import Remark


class Drive(Moving):
    @staticmethod
    def suits(question: HelpRequest | None, task: Task) -> bool:
        return True

    @property
    def keys(self) -> Mapping[str, str]:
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
        return [camera, *views.maps_to_drive_by(self.situation)]

    def hindrance(self, hand: Hand) -> Remark | None:
        """The older picture counts, of the operator's and the router's."""
        limits, video = self.situation.limits, self.situation.oldest_video
        age_s = max(video.excess_s, limits.picture_age_s)
        if not limits.has_camera or age_s <= limits.picture_slow_s:
            return None
        if video.excess_s > limits.picture_slow_s:
            seen = self.situation.picture_fault(video) or f"The picture is {video.age_s:.1f} s old"
        else:
            seen = limits.picture_fault or "The robot's router gets no fresh picture"
        if hand.creeping and limits.creep_share:
            return Remark("warn", f"{seen}: CREEPING.")
        if share := speed_share(age_s, limits, creep=hand.creeping):
            return Remark("warn", f"{seen}: the robot is SLOWED to {share:.0%}.")
        cure = "Use Creep to move slowly without it." if limits.creep_share else "It may not creep."
        return Remark("bad", f"{seen}: the robot is HELD STILL. {cure}")
