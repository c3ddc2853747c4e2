"""`assist staff`: how many operators a fleet needs."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from assist_bringup.commands.offline_options import (
    add_column_option,
    add_period_options,
    add_simulation_options,
    reading_of,
)
from assist_bringup.commands.printing import print_result
from assist_common.errors import InputError
from assist_common.mission.file import read_mission
from assist_common.settings import SEEDS, Range, in_range, parse, suggest
from assist_data.column_names import DURATION
from assist_data.output import result_folder
from assist_data.sheets import table_files
from assist_data.table import is_recorded, read_table
from assist_selector.policies.registry import canonical_name, policy_factory
from assist_server.ledger.reading import read_requests, read_sites
from assist_server.period import parse_period
from assist_study.export import gather
from assist_study.staffing.demand import demand_of
from assist_study.staffing.recoveries import Recoveries
from assist_study.staffing.report import staffing_report, summary_lines
from assist_study.staffing.rota import Aim, rota
from assist_study.staffing.rota_report import rota_lines, rota_notices, rota_report
from assist_study.staffing.sweep import AHEAD, Fleet, notices_of, sweep
from assist_study.workers import Workers

FORMAT_VERSION = 1
DEFAULT_POLICIES = ("longest_idle", "adaptive", f"adaptive{AHEAD}")  # The last is a run's default.
_Sizes: Any = Annotated[tuple[Annotated[int, Range(1, 200)], ...], Range(1, 50)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "table",
        type=Path,
        metavar="TABLE",
        help="a service's folder; or a table, a run, a bag or a study",
    )
    add_column_option(parser)
    parser.set_defaults(drop_blank=True)
    add("--robots", type=int, metavar="N", help="the size of the fleet (a service: as recorded)")
    add("--wait-s", type=float, metavar="S", help="a service: the wait to staff for (default: 60)")
    add("--share", type=float, metavar="P", help="of requests within that wait (default: 0.9)")
    add("--shifts", type=int, nargs="+", metavar="H", help="when they begin (default: 6 14 22)")
    add("--site", action="append", metavar="ID", help="only this site's requests; repeatable")
    add_period_options(parser)
    add(
        "--operators",
        type=int,
        nargs="+",
        action="extend",
        metavar="K",
        help="the numbers of operators on duty to try",
    )
    add(
        "--autonomy-s",
        type=float,
        metavar="S",
        help="how long a robot works before it needs help, on average; in place of a record",
    )
    add(
        "--policy",
        action="append",
        default=[],
        metavar="P",
        help=f"repeatable; adaptive{AHEAD} looks ahead (default: {', '.join(DEFAULT_POLICIES)})",
    )
    add("--hours", type=float, default=168.0, metavar="H", help="to simulate (default: 168)")
    add(
        "--mission",
        type=Path,
        metavar="FILE",
        help="take qualifications, delays, and limits of rest and recovery from a mission file",
    )
    add_simulation_options(parser, "staffing")


def run(args: argparse.Namespace) -> int:
    stated = _given(args, "operators", "autonomy_s", "policy", "mission", "column")
    by_shift = _given(args, "wait_s", "share", "shifts", "site", "since", "until")
    if stated and by_shift:
        raise InputError(
            f"{by_shift[0]} is for the shifts of a service's record, and {stated[0]} for a fleet "
            "that you state; leave out one of them"
        )
    if is_recorded(args.table) and not stated:
        return _by_shift(args)
    if by_shift:
        raise InputError(f"{args.table}: {by_shift[0]} needs a service's folder; give its --state")
    examples = {"--robots": "20", "--operators": "1 2 3", "--autonomy-s": "3600"}
    if lacking := [name for name in examples if name not in (*stated, *_given(args, "robots"))]:
        options = " ".join(f"{name} {examples[name]}" for name in lacking)
        raise InputError(f"{args.table}: state the fleet, as with {options}")
    return _for_stated_fleet(args)


def _given(args: argparse.Namespace, *names: str) -> list[str]:
    return [f"--{n.replace('_', '-')}" for n in names if getattr(args, n) not in (None, [])]


def _by_shift(args: argparse.Namespace) -> int:
    zones = read_sites(args.table).zones
    for site in set(args.site or ()) - zones.keys():
        cure = suggest(site, zones) if zones else "leave it out"
        raise InputError(f"--site: {args.table} has no site {site!r:.70}; {cure}")
    in_use = {zones[site] for site in args.site or zones} or {""}
    zone = in_use.pop() if len(in_use) == 1 else "UTC"
    with read_requests(args.table, parse_period(args.since, args.until, zone)) as found:
        wanted = (each for each in found.requests if not args.site or each.site in args.site)
        demand = demand_of(wanted, zone, args.table)
    robots = demand.robots if args.robots is None else args.robots
    aim = Aim(
        wait_s=in_range(60.0 if args.wait_s is None else args.wait_s, Range(0, 86_400), "--wait-s"),
        share=in_range(0.9 if args.share is None else args.share, Range(0.1, 0.99), "--share"),
        starts=sorted({in_range(h, Range(0, 23), "--shifts") for h in args.shifts or (6, 14, 22)}),
        growth=in_range(robots, Range(1, 100_000), "--robots") / demand.robots,
        seed=in_range(args.seed, SEEDS, "--seed"),
    )
    with result_folder(args.out, "staffing") as folder:
        duties = rota(demand, aim)
        notices = [*found.notes, *rota_notices(demand, aim, duties)]
        rota_report(demand, aim, duties, notices, args.table).write(folder.draft / "report.html")
    facts = {
        "version": FORMAT_VERSION,
        "simulated": demand.simulated,
        "robots": robots,
        "wait_s": aim.wait_s,
        "share": aim.share,
        "time_zone": demand.zone,
        "requests": int(demand.asked.sum()),
        "mean_human_s": demand.human_s.mean(),
        "mean_downtime_s": demand.downtime_s,
        "requests_per_hour": (aim.growth * demand.per_hour).tolist(),
        "shifts": [asdict(duty) for duty in duties],
        "notices": notices,
        "report": (report := folder.path / "report.html"),
    }
    lines = [*rota_lines(demand, aim, duties), *notices, f"Report: {report}"]
    print_result(facts, lines, as_json=args.json)
    return 0


def _for_stated_fleet(args: argparse.Namespace) -> int:
    sizes = parse(_Sizes, sorted(set(args.operators)), "--operators")
    question = {
        "robots": in_range(args.robots, Range(1, 2000), "--robots"),
        "autonomy_s": in_range(args.autonomy_s, Range(1, 10**8), "--autonomy-s"),
        "hours": in_range(args.hours, Range(0.1, 100_000), "--hours"),
        "seed": in_range(args.seed, SEEDS, "--seed"),
    }
    workers = Workers(args.workers, args.scheduler)
    mission = read_mission(args.mission) if args.mission else None
    settings = {canonical_name(mission.policy): mission.policy_settings} if mission else {}
    policies = {}
    for given in args.policy or DEFAULT_POLICIES:
        name = canonical_name(given.removesuffix(AHEAD))
        label = name + AHEAD if given.endswith(AHEAD) else name
        policies[label] = policy_factory(name, settings.get(name))
    for make in policies.values():
        make()
    recoveries, notices = _read(args)
    fleet = Fleet(recoveries=recoveries, mission=mission, **question)

    with result_folder(args.out, "staffing") as folder:
        results = sweep(fleet, sizes, policies, workers)
        notices += notices_of(fleet, results)
        inputs = [args.table, *filter(None, [args.mission])]
        staffing_report(fleet, results, notices, inputs).write(folder.draft / "report.html")
    report = folder.path / "report.html"
    facts = {
        "version": FORMAT_VERSION,
        "simulated": recoveries.simulated,
        **question,
        "recoveries": len(recoveries.tasks),
        "people": len(recoveries.people),
        "mean_duration_s": recoveries.mean_s,
        "mean_human_s": recoveries.mean_human_s,
        "indicators": [],
        "results": [asdict(result) for result in results],
        "notices": notices,
        "report": report,
    }
    lines = [*summary_lines(fleet, results), *notices, f"Report: {report}"]
    print_result(facts, lines, as_json=args.json)
    return 0


def _read(args: argparse.Namespace) -> tuple[Recoveries, list[str]]:
    path = args.table
    if is_recorded(path) or (path.is_dir() and not table_files(path)):
        export = gather([path])
        return Recoveries(export.rows, path), list(export.notes)
    table = read_table(path, replace(reading_of(args), needs=(DURATION,), is_log=True))
    return Recoveries(table.rows, path), [f"Note: {notice}." for notice in table.notices]
