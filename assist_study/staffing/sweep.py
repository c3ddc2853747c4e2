"""Shifts for each number of operators and each policy."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from assist_common.errors import InputError
from assist_common.mission.model import HelpSettings, Mission
from assist_common.mission.team import Operator, Rover
from assist_common.seeds import generator
from assist_selector.policies import compiled
from assist_selector.policies.base import Policy
from assist_selector.policies.registry import is_compiled
from assist_study.staffing.recoveries import MIN_ROWS, Recoveries
from assist_study.staffing.results import CONFIDENCE, Slices, Staffing, result_of, slices_of
from assist_study.staffing.shift import Shift
from assist_study.workers import Job, Workers, progress_bar

MAX_REQUESTS = 10_000_000  # For one team and policy.
SHIFT_REQUESTS = 25_000  # A longer time is cut into shifts that can run side by side.
AHEAD = "+look_ahead"  # After a policy's name.
FEW_REQUESTS = 500
_ROUGH_TABLE = 0.03  # A standard error of the mean duration, as a share of it.


@dataclass(frozen=True)
class Member:
    operator: Operator
    person: str  # Whose rows they draw from.


@dataclass(frozen=True, kw_only=True)
class Fleet:
    """`mission` supplies the operators' settings, and the limits of help."""

    recoveries: Recoveries
    robots: int
    autonomy_s: float
    hours: float
    seed: int
    mission: Mission | None = None

    def requests(self, size: int) -> float:
        """About how many a team would serve."""
        each_s = max(self.recoveries.mean_human_s, 1e-3)
        between_s = self.autonomy_s * self.recoveries.complete_share + self.recoveries.mean_s
        return 3600 * self.hours * min(size / each_s, self.robots / between_s)

    def team(self, size: int) -> list[Member]:
        people = self.recoveries.team(size)
        listed = self.mission.operators if self.mission else [Operator(id=p) for p in people]
        team: list[Member] = []
        for place, typical in enumerate(people):
            operator = listed[place % len(listed)]
            person = operator.id if operator.id in self.recoveries.people else typical
            taken = any(operator.id == other.operator.id for other in team)
            name = f"{operator.id} ({place + 1})" if taken else operator.id
            team.append(Member(replace(operator, id=name, simulated=None), person))
        return team


def sweep(
    fleet: Fleet,
    sizes: Sequence[int],
    policies: Mapping[str, Callable[[], Policy]],
    workers: Workers,
) -> list[Staffing]:
    for size in sizes:
        _check(fleet, size)
    if any(is_compiled(name.removesuffix(AHEAD)) for name in policies):
        compiled.load()
    counts = {size: math.ceil(fleet.requests(size) / SHIFT_REQUESTS) for size in sizes}
    jobs = [
        Job(partial(_shift, replace(fleet, hours=fleet.hours / count), size, *entry, number), 1)
        for size, count in counts.items()
        for entry in policies.items()
        for number in range(count)
    ]
    with progress_bar(len(jobs), "shifts") as bar:
        done = iter(workers.run(jobs, bar.update))
    return [
        result_of(list(islice(done, count)), fleet.robots, size, name)
        for size, count in counts.items()
        for name in policies
    ]


def notices_of(fleet: Fleet, results: Sequence[Staffing]) -> list[str]:
    recoveries, notices = fleet.recoveries, []
    if recoveries.mean_error > _ROUGH_TABLE:
        notices.append(
            f"From {len(recoveries.tasks)} recoveries, their mean duration is known only to about "
            f"{2 * recoveries.mean_error:.0%}. The {CONFIDENCE:.0%} intervals leave that out."
        )
    people = [each.person for each in fleet.team(max(result.operators for result in results))]
    if share := recoveries.borrowed_share(people):
        notices.append(
            f"For {share:.0%} of the pairs of an operator and a task type there are fewer than "
            f"{MIN_ROWS} rows, so everybody's stand in. That hides what a policy could gain."
        )
    if (fewest := min(result.requests for result in results)) < FEW_REQUESTS:
        notices.append(f"A team had only {fewest} requests, so intervals are rough; raise --hours.")
    return notices


def _check(fleet: Fleet, size: int) -> None:
    team = [each.operator for each in fleet.team(size)]
    for task_type in sorted({task_type for task_type, _ in fleet.recoveries.tasks}):
        if all(o.qualifications is not None and task_type not in o.qualifications for o in team):
            raise InputError(
                f"--operators {size}: none of the mission's first {size} is qualified for "
                f"{task_type!r:.60}; list such an operator earlier, or try more"
            )
    if fleet.requests(size) > MAX_REQUESTS:
        raise InputError(f"--hours: a team has a limit of {MAX_REQUESTS} requests; use fewer")


def _shift(fleet: Fleet, size: int, name: str, make: Callable[[], Policy], number: int) -> Slices:
    team = fleet.team(size)
    unlimited = HelpSettings(recovery_limit_s=fleet.recoveries.longest_s)
    limits = fleet.mission.help if fleet.mission else unlimited
    mission = Mission(
        seed=int(generator(fleet.seed, "shift", number).integers(2**32)),
        policy=name,
        help=replace(limits, request_timeout_s=math.inf, look_ahead=name.endswith(AHEAD)),
        rovers=tuple(Rover(id=f"robot_{i + 1}", external=True) for i in range(fleet.robots)),
        operators=tuple(each.operator for each in team),
    )
    people = {each.operator.id: each.person for each in team}
    duration_s = 3600 * fleet.hours
    spans = Shift(mission, make(), fleet.recoveries, people, fleet.autonomy_s).run(duration_s)
    return slices_of(spans, duration_s)
