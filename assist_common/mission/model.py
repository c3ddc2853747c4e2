"""The top level of a mission file."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from assist_common.errors import InputError
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.mission.escalation import EscalationSettings
from assist_common.mission.record import RecordSettings
from assist_common.mission.sign_in import SignInSettings
from assist_common.mission.site import SiteSettings
from assist_common.mission.sites import FleetSite
from assist_common.mission.team import Operator, Rover
from assist_common.mission.work import Goal
from assist_common.settings import Name, Range, Seed, Text, suggest

SECONDS = Range(0.1, 86_400)
Seconds = Annotated[float, SECONDS]
MAX_ROBOTS = 2000
MAX_SUBTASKS = 1000  # The whole plan is published at every change.


@dataclass(frozen=True, kw_only=True)
class HelpSettings:
    """How requests for help are served. Times are on the mission clock."""

    offer_timeout_s: Seconds = 20.0
    recovery_limit_s: Seconds = 150.0
    request_timeout_s: Seconds = 900.0
    indicator_max_age_s: Seconds = 15.0
    look_ahead: bool = True  # A request may wait for a busy operator, or spare a specialist.
    modes: Annotated[tuple[Literal["drive", "path"], ...], Range(1, 2)] = ("drive", "path")
    drive_round_trip_s: Seconds = 1.5  # The longest, of both links, at which a drive is offered.
    drive_bits_per_s: Annotated[float, Range(0, 1e9)] = 150_000.0  # The least, of either.
    wait_for_newcomers: bool = False  # Among simulated operators, until each person has come.


@dataclass(frozen=True, kw_only=True)
class Mission:
    version: Literal[1] = 1
    name: Text = "Mission"
    seed: Seed = 0
    recoveries: Annotated[int, Range(0, 10**7)] = 0  # Repeat until so many; 0 runs it once.
    policy: Text = "adaptive"
    policy_settings: dict[str, Any] = field(default_factory=dict)
    start_from: Path | None = None  # A table or an earlier run to learn from first.
    start_from_columns: dict[str, str] = field(default_factory=dict)  # As --column.
    start_from_indicators: tuple[str, ...] = ()  # As --indicator.
    site: SiteSettings = field(default_factory=SiteSettings)
    help: HelpSettings = field(default_factory=HelpSettings)
    record: RecordSettings = field(default_factory=RecordSettings)
    sites: Annotated[tuple[FleetSite, ...], Range(0, 1000)] = ()
    rovers: Annotated[tuple[Rover, ...], Range(0, MAX_ROBOTS)] = (Rover(id="rover_1"),)
    operators: Annotated[tuple[Operator, ...], Range(1, 200)]
    removed: Annotated[tuple[Name, ...], Range(0, 1000)] = ()  # Those that a service may drop.
    goals: Annotated[tuple[Goal, ...], Range(0, 100)] = ()
    memory: bool = True  # Of where robots get stuck, and of the help that worked there.
    apprentice: ApprenticeSettings | None = None
    escalation: EscalationSettings | None = None
    sign_in: SignInSettings | None = None

    def __post_init__(self) -> None:
        for key in ("sites", "rovers", "operators"):
            for name, count in Counter(member.id for member in getattr(self, key)).items():
                if count > 1:
                    raise InputError(f"{key}: the id {name} is used {count} times; rename one")
        for rover in self.rovers:
            if rover.site:
                self.check_site(rover.site, f"rovers: {rover.id}")
            elif self.sites:
                raise InputError(f"rovers: {rover.id} needs a site; add site: {self.sites[0].id}")
        for operator in self.operators:
            for site in operator.sites:
                self.check_site(site, f"operators: {operator.id}")
        for group, rights in self.sign_in.groups.items() if self.sign_in else ():
            for site in rights.sites:
                self.check_site(site, f"sign_in.groups: {group}")
        count = sum(len(task.subtasks) for goal in self.goals for task in goal.tasks)
        if count > MAX_SUBTASKS:
            raise InputError(
                f"goals: {count} subtasks are past the limit of {MAX_SUBTASKS}; "
                "list fewer, and repeat them with `recoveries`"
            )
        if self.simulated_rovers and not self.goals:
            raise InputError("goals: missing; add one, or mark every robot as external: true")
        if self.apprentice:  # It can do nothing without a scan.
            rovers = (r if r.external else replace(r, scanner=True) for r in self.rovers)
            object.__setattr__(self, "rovers", tuple(rovers))

    @property
    def simulated_rovers(self) -> tuple[Rover, ...]:
        """The Mars rovers. With none there is no simulator, and the mission clock is wall time."""
        return tuple(rover for rover in self.rovers if not rover.external)

    def rover(self, rover_id: str) -> Rover:
        if rover_id not in self._rovers:
            cure = suggest(rover_id, self._rovers)
            raise InputError(f"the mission has no robot {rover_id}; {cure}")
        return self._rovers[rover_id]

    def check_site(self, site: str, where: str) -> None:
        if site not in self._site_ids:
            cure = suggest(site, self._site_ids) if self.sites else "list it under `sites`"
            raise InputError(f"{where}: the mission has no site {site!r:.70}; {cure}")

    @cached_property
    def _rovers(self) -> dict[str, Rover]:
        return {rover.id: rover for rover in self.rovers}

    @cached_property
    def _site_ids(self) -> set[str]:
        return {site.id for site in self.sites}
