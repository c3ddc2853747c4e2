"""The fleet as the users of some sites see it. Pages, orders and routes have no other way to it."""

from assist_common.records import Roster, RoverInfo
from teleop_ui.sites import Fence
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.screen import SupervisorScreen
from teleop_ui.web.changes import Pictures


class Outlook:
    def __init__(self, whole: Overview, sites: tuple[str, ...]) -> None:
        self.pictures, self.screen = Pictures(), SupervisorScreen()
        self._whole, self._fence = whole, Fence(sites)

    @property
    def roster(self) -> Roster:
        return self._fence.roster(self._whole.roster)

    def robot(self, name: str) -> RoverInfo:
        """One of its roster's."""
        return self._whole.robots[name]

    def overview(self) -> Overview:
        """As of now. Do not keep it."""
        return self._whole.within(self._fence)


class Outlooks:
    """Users of the same sites share one."""

    def __init__(self, whole: Overview) -> None:
        self._whole = whole
        self._all: dict[tuple[str, ...], Outlook] = {}

    def of(self, sites: tuple[str, ...]) -> Outlook:
        if sites not in self._all:
            self._all[sites] = Outlook(self._whole, sites)
        return self._all[sites]
