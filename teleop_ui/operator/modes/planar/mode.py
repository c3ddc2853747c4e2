"""The keys move the tool. The arm has a view of its own, so no camera limits it."""

from collections.abc import Mapping
from dataclasses import replace

from assist_common.records import Command, HelpRequest, ToolState
from assist_tasks.base import Task
from teleop_ui.operator import views
from teleop_ui.operator.modes.base import Hand
from teleop_ui.operator.modes.moving import Moving
from teleop_ui.operator.modes.planar.view import work_area
from teleop_ui.screen.parts import Part
from teleop_ui.words import Remark


class Planar(Moving):
    @staticmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        return task.uses_arm and not task.has_props

    def keys(self, hand: Hand) -> Mapping[str, str]:
        return {**self.situation.task.keys, "fine": "Slow"}

    def command(self, hand: Hand) -> Command:
        if self._silent:
            return Command()
        stick = hand.stick
        return Command(
            tool_x=stick.right, tool_y=stick.up, tool_turn=stick.spin, trigger=stick.trigger
        )

    def view(self, hand: Hand) -> list[Part]:
        panes = work_area(self.situation.tool), views.camera(self.situation)
        return [replace(pane, steerable=hand.driving) for pane in panes]

    def hindrance(self, hand: Hand) -> Remark | None:
        if self._silent:
            return Remark("bad", "No word from the arm: it is HELD STILL until its view is live.")
        return None if self.situation.tool else Remark("warn", "No word from the arm.")

    @property
    def _silent(self) -> bool:
        tool = self.situation.seat.view.tool
        return tool is not None and not tool.done and self.situation.silent(ToolState)
