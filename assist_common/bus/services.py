"""Other programs' ROS services, for a part that needs no more of ROS than these and its bus."""

from collections.abc import Callable
from typing import Any, Protocol

from assist_common.standard import Fields


class Services(Protocol):
    """Names are full. An action's goal is a call of `ACTION/_action/send_goal`."""

    def offered_by(self, node: str) -> dict[str, list[str]]:
        """The types of each service that a node serves."""

    def fault(self, name: str, type_name: str) -> str:
        """Why it cannot be called now; empty if it can. Ask early: finding it takes a moment."""

    def call(
        self, name: str, type_name: str, fields: Fields, hear: Callable[[Any], object]
    ) -> None:
        """Of one with no `fault`. `hear` gets the response, unless another call comes first."""
