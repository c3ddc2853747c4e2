"""What a user who is limited to some sites may know of a fleet.

Every view, seat and route of such a user is given only what a `Fence` has let through, so none of
them checks a site itself.
"""

from dataclasses import replace
from typing import TypeVar

from assist_common.records import Board, Member, Roster, SiteInfo
from assist_common.stops.sites import site_in

T = TypeVar("T")


class Fence:
    """With no `sites`, it lets everything through."""

    def __init__(self, sites: tuple[str, ...] = ()) -> None:
        self.sites = sites
        self._robots: frozenset[str] = frozenset()
        self._whole = self._part = Roster()

    def admits(self, robot: str) -> bool:
        """By the last roster that it was given. A site's stop has its scope for a robot."""
        return not self.sites or robot in self._robots or site_in(robot) in self.sites

    def narrow(self, news: T) -> T | Roster | Board:
        """Other news names its robot or its operator, and is looked up by these two."""
        if isinstance(news, Roster):
            return self.roster(news)
        return self.board(news) if isinstance(news, Board) else news

    def roster(self, whole: Roster) -> Roster:
        """The sites' robots, and the operators who may be asked to help them."""
        if not self.sites:
            return whole
        if whole is not self._whole:
            robots = tuple(each for each in whole.robots if each.site in self.sites)
            self._whole, self._robots = whole, frozenset(each.id for each in robots)
            self._part = Roster(
                stamp_s=whole.stamp_s,
                operators=tuple(filter(self._serves, whole.operators)),
                rovers=tuple(filter(self.admits, whole.rovers)),
                robots=robots,
                sites=tuple(site for site in whole.sites if site.id in self.sites),
                has_apprentice=whole.has_apprentice,
                trust=tuple(each for each in whole.trust if self.admits(each.rover)),
            )
        return self._part

    def board(self, whole: Board) -> Board:
        if not self.sites:
            return whole
        return replace(
            whole,
            tickets=tuple(each for each in whole.tickets if self.admits(each.request.rover)),
            halted=tuple(filter(self.admits, whole.halted)),
            damage="",
        )

    def _serves(self, operator: Member) -> bool:
        return not operator.sites or not set(operator.sites).isdisjoint(self.sites)


def site_of(roster: Roster, robot: str) -> SiteInfo:
    """An empty one for a robot that has no site, or has left."""
    site = (
        next((each.site for each in roster.robots if each.id == robot), "") if roster.sites else ""
    )
    return next((each for each in roster.sites if each.id == site), SiteInfo())


def zone_of(roster: Roster, robot: str) -> str:
    return site_of(roster, robot).time_zone
