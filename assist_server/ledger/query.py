"""One person's view of the ledger: their sites, the filters that they give, and their times."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from assist_common.errors import AssistError, InputError
from assist_common.records import Roster
from assist_common.settings import suggest
from assist_server.ledger.request import ENDINGS, OPEN
from assist_server.ledger.selection import Selection, words_of
from assist_server.period import Period, is_date, local_time, parse_period
from teleop_ui import words

MAX_FILTER = 100
MODES = ("drive", "path", "arm", "choice", "point")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
Kinds = Sequence[tuple[str, str]]  # Each site with each task type that it has had.


class NotFoundError(AssistError):
    pass


class BadFilterError(InputError):
    pass


@dataclass(frozen=True)
class Reader:
    """`roster` holds only what they may see. With no `sites` they see every one."""

    roster: Roster
    sites: Sequence[str] = ()

    @cached_property
    def zones(self) -> dict[str, str]:
        return {site.id: site.time_zone for site in self.roster.sites}

    def sees(self, site: str) -> bool:
        return not self.sites or site in self.sites

    def site_name(self, site: str) -> str:
        return next((each.name for each in self.roster.sites if each.id == site), "") or site

    def when(self, time_s: float, site: str, *, dated: bool = True) -> str:
        if not is_date(time_s):
            return words.clock(time_s)
        moment = local_time(time_s, self.zones.get(site, ""))
        return moment.strftime("%Y-%m-%d %H:%M:%S %Z" if dated else "%H:%M:%S %Z")

    def selection(self, query: Mapping[str, str], kinds: Kinds) -> Selection:
        """Dates are those of each request's own site."""
        site, robot = query.get("site", ""), query.get("robot", "").strip()
        if site and site not in (sites := self._sites(kinds)):
            cure = suggest(site, sites) if sites else "leave it out"
            raise BadFilterError(f"site: you have none of that name; {cure}")
        for key, known in (("mode", MODES), ("ending", (*ENDINGS, OPEN))):
            if (value := query.get(key)) and value not in known:
                raise BadFilterError(f"{key}: {value!r:.70} is unknown; {suggest(value, known)}")
        since, until = query.get("since") or None, query.get("until") or None
        robots = {each.casefold(): each for each in self.roster.rovers}
        wanted = []
        for word in query.get("filter", "")[:MAX_FILTER].casefold().split():
            if word in robots and not robot:  # So that cart_1 does not find cart_10.
                robot = robots[word]
            elif _DAY.fullmatch(word):
                since = until = word
            else:
                wanted.append([word, *self._called(word)])
        periods = {zone: _period(since, until, zone) for zone in {"", *self.zones.values()}}
        return Selection(
            sites=[site] if site else self.sites,
            robot=robots.get(robot.casefold(), robot),
            task=query.get("task", ""),
            operator=query.get("operator", ""),
            mode=query.get("mode", ""),
            ending=query.get("ending", ""),
            words=wanted,
            period=periods[""],
            site_periods={site: periods[zone] for site, zone in self.zones.items()},
        )

    def choices(self, kinds: Kinds) -> dict[str, dict[str, str]]:
        """What each filter offers, as values with their labels."""
        tasks = sorted(task for site, task in kinds if self.sees(site))
        return {
            "site": {site: self.site_name(site) for site in self._sites(kinds)},
            "robot": {robot: robot for robot in self.roster.rovers},
            "task": {task: words.spoken(task) for task in tasks},
            "operator": {each.id: words.label(each) for each in self.roster.operators},
            "mode": {mode: mode for mode in MODES},
            "ending": ENDINGS,
        }

    def _sites(self, kinds: Kinds) -> list[str]:
        """With those that have left the mission."""
        return sorted(self.sites or {*self.zones, *(site for site, _ in kinds if site)})

    def _called(self, word: str) -> list[str]:
        """The ids of the operators and sites that have a name which begins so."""
        named = [(each.id, each.name) for each in self.roster.operators]
        named += [(each.id, each.name) for each in self.roster.sites]
        return [key for key, name in named if any(w.startswith(word) for w in words_of(name))]


def _period(since: str | None, until: str | None, zone: str) -> Period:
    """A date alone in `until` counts that whole day."""
    try:
        if until and _DAY.fullmatch(until):
            until = str(date.fromisoformat(until) + timedelta(days=1))
        return parse_period(since, until, zone)
    except (InputError, ValueError, OverflowError):
        raise BadFilterError(
            "Give the dates as YYYY-MM-DD, or an age such as 7d, with the earlier one first."
        ) from None
