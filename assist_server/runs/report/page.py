"""The page of one run: what happened, where the time went, and why each operator was asked."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from assist_common.records import SCORED_ENDINGS
from assist_common.request_key import key_of
from assist_common.states import Ending
from assist_common.stops.rules import SUPERVISOR
from assist_data import activity
from assist_data.report.page import Page
from assist_selector import journal
from assist_selector.by_mode import costs_by_mode
from assist_server.ledger.failures import Failures, Group, rank_failures
from assist_server.ledger.reading import Sites, read_requests, read_sites
from assist_server.period import Period, is_date, show_time
from assist_server.runs.log import RunLog
from assist_server.runs.report import plots
from assist_server.runs.report.failures import add_failures
from assist_server.runs.report.ground import Track, on_map, read_site, read_tracks
from assist_server.runs.report.times import Offer, Times, Use

MAX_CHOICES = 20_000
MAX_MAPS = 8


def run_report(log: RunLog, folder: Path) -> Page:
    tracks = read_tracks(folder, log.period)
    watched = activity.read_activity(folder, log.period.since_s)
    times = Times(log, tracks, watched)
    beside = {"track.csv": tracks, activity.FILE_NAME: watched}
    sites = read_sites(folder)
    start, end = (show_time(each, sites.zone_of("")) for each in (times.start_s, times.end_s))
    span = f"From {start} to {end} on the mission clock."
    page = Page(
        log.info.name if log.info else "Run",
        f"Policy {log.info.policy}, seed {log.info.seed}. {span}" if log.info else "",
        simulated=log.simulated(),
        seed=log.info.seed if log.info else None,
        inputs=[f"{folder.resolve().name}/{log.source.name}", *filter(beside.get, beside)],
        method="Counts and sums of what the selector stored. An offer counts in the period in "
        "which it ended. The estimates are those that the policy gave at each offer.",
    )
    for note in log.notes:
        page.notice(note)
    if times.clock_went_back:
        page.notice("The mission clock went back, so the timeline and the robots' times overlap.")
    if log.outages_s >= 1:
        page.notice(
            f"Outages held up requests for {_clock(log.outages_s)} in all. That time is charged "
            "to no operator."
        )
    _summary(page, log, times)
    failures = _failures(log, covered := Period(times.start_s, times.end_s))
    _maps(page, log, folder, tracks, sites, failures.places if failures else ())
    if times.uses:
        page.heading("Timeline")
        plots.draw_timeline(page, times)
        _rovers(page, times)
    if log.stops.held or log.stops.lifted:
        page.heading("Stops")
        _stops(page, log, sites)
    if times.offers:
        page.heading("Operators")
        _operators(page, times.offers)
        _modes(page, times.offers)
    if failures:
        add_failures(page, failures, covered, sites.console)
    if not times.offers:
        page.text("Nobody was asked for help.")
        return page
    page.heading("Learning")
    plots.draw_learning(page, times.offers)
    page.heading("Each choice and why")
    _choices(page, log, times, sites)
    return page


def _failures(log: RunLog, covered: Period) -> Failures | None:
    """A bag alone does not say who worked on a request, or for how long."""
    if not (log.requests and log.source.name == journal.FILE_NAME):
        return None
    with read_requests(log.source.parent, log.period) as found:
        return rank_failures(found.requests, covered)


def _maps(
    page: Page,
    log: RunLog,
    folder: Path,
    tracks: Mapping[str, Track],
    sites: Sites,
    places: Sequence[Group],
) -> None:
    """Each site has a frame of its own. Those with most requests come first."""
    asked = defaultdict(list)
    for request in log.requests.values():
        if on_map(request.position):
            asked[request.site or sites.homes.get(request.rover, "")].append(request)
    shown = dict.fromkeys(sorted(asked, key=lambda site: -len(asked[site])))
    shown |= dict.fromkeys(sites.homes.get(robot, "") for robot in tracks)
    if shown:
        page.heading("Map")
    for site in [*shown][:MAX_MAPS]:
        own = {robot: each for robot, each in tracks.items() if sites.homes.get(robot, "") == site}
        ranked = {rank: place for rank, place in enumerate(places, 1) if place.site == site}
        ground = read_site(folder) if len(shown) == 1 else None
        plots.draw_map(page, ground, own, asked[site], ranked, site)


def _summary(page: Page, log: RunLog, times: Times) -> None:
    scored = [outcome for _, outcome in log.recoveries()]
    spent_s = {use: times.seconds(use) for use in Use}
    total_s = sum(spent_s.values())
    idle = (Use.STOPPED, Use.SILENT, Use.UNSERVED, Use.UNRECORDED)
    unrecorded_s = spent_s[Use.UNRECORDED]
    known = unrecorded_s < total_s / 2 and (spent_s[Use.AUTONOMOUS] or not unrecorded_s)
    page.facts(
        {
            "Mission time": _span(times.end_s - times.start_s),
            "Autonomous": f"{spent_s[Use.AUTONOMOUS] / total_s:.0%}" if known else None,
            "Waiting for help": _span(spent_s[Use.WAITING]),
            **{use.value: _span(spent_s[use]) for use in idle if spent_s[use] >= 1},
            "Recoveries scored": len(scored),
            "Completed": sum(outcome.ending == Ending.RECOVERED for outcome in scored),
            "Mean score": _mean(outcome.score for outcome in scored),
        }
    )


def _rovers(page: Page, times: Times) -> None:
    rows = [
        [rover, len(times.open_s.get(rover, [])), *(times.seconds(use, rover) / 60 for use in Use)]
        for rover in times.uses
    ]
    page.table(["Robot", "Requests", *(f"{use.value} (min)" for use in Use)], rows)


def _stops(page: Page, log: RunLog, sites: Sites) -> None:
    stops = [(each.stop, each.lifted_s, each.lifted_by) for each in log.stops.lifted]
    stops += [(stop, math.nan, "still in force") for stop in log.stops.held]
    rows = [
        [
            _when(stop.stamp_s, sites.zone_of(stop.rover)),
            stop.owner or SUPERVISOR,
            stop.rover or "every robot",
            lifted_by,
            lifted_s - stop.stamp_s,
            stop.cause,
            stop.reason,
        ]
        for stop, lifted_s, lifted_by in sorted(stops, key=lambda each: each[0].stamp_s)
    ]
    columns = ["Time", "Stopped by", "What", "Lifted by", "Seconds", "Cause", "Reason"]
    page.table(columns, rows, f"{len(rows)} stops", folded=len(rows) > 300)


def _operators(page: Page, offers: Sequence[Offer]) -> None:
    by_operator: dict[str, list[Offer]] = defaultdict(list)
    for offer in offers:
        by_operator[offer.decision.operator].append(offer)
    never_asked = {c.operator for o in offers for c in o.decision.candidates} - set(by_operator)
    rows = []
    for operator in sorted({*by_operator, *never_asked}):
        own = by_operator[operator]
        outcomes = [offer.outcome for offer in own if offer.outcome]
        scored = [outcome for outcome in outcomes if outcome.ending in SCORED_ENDINGS]
        rows.append(
            [
                operator,
                len(own),
                sum(outcome.ending in (Ending.DECLINED, Ending.TIMEOUT) for outcome in outcomes),
                len(scored),
                sum(outcome.ending == Ending.UNSCORED for outcome in outcomes),
                sum(offer.busy_s for offer in own) / 60,
                _mean(outcome.pickup_s for outcome in scored),
                _mean(outcome.score for outcome in scored),
                _mean(outcome.reward for outcome in outcomes if outcome.lesson),
            ]
        )
    counts = ["Operator", "Interruptions", "Declined or missed", "Recoveries", "Unscored"]
    means = ["Minutes in control", "Mean pick-up (s)", "Mean score", "Mean reward (1/s)"]
    page.table([*counts, *means], rows, "Every offer counts as an interruption.")


def _modes(page: Page, offers: Sequence[Offer]) -> None:
    rows = [
        [c.mode, c.offers, c.switched_to, c.recovered, c.human_s / 60, c.downtime_s / 60]
        for c in costs_by_mode((offer.decision, offer.outcome) for offer in offers)
    ]
    if rows:
        page.heading("Modes of help")
        counts = ["Mode used", "Offers", "Switched to it", "Completed"]
        caption = "From each offer to its end. An operator is free while the robot follows a path."
        page.table([*counts, "Human time (min)", "Robot downtime (min)"], rows, caption)


def _choices(page: Page, log: RunLog, times: Times, sites: Sites) -> None:
    rows = []
    for offer in times.offers[-MAX_CHOICES:]:
        decision, outcome = offer.decision, offer.outcome
        request = log.requests.get(key_of(decision))
        scored = outcome if outcome and outcome.ending in SCORED_ENDINGS else None
        chances = [c.probability for c in decision.candidates if c.operator == decision.operator]
        rows.append(
            [
                _when(offer.start_s, sites.zone_of(decision.rover)),
                f"{decision.rover}, {decision.task_type} {decision.difficulty:g}"
                + (f": {request.reason}" if request and request.reason else ""),
                decision.operator,
                (outcome or decision).mode,
                sum(chances),
                decision.why,
                outcome.ending if outcome else "open",
                scored.score if scored else None,
                outcome.duration_s if outcome else offer.end_s - offer.start_s,
            ]
        )
    columns = ["Time", "Failure", "Asked", "Mode", "Chance", "Why", "Ending", "Score", "Seconds"]
    if len(rows) < len(times.offers):
        page.text(f"The last {len(rows)} of {len(times.offers)} choices; the journal has them all.")
    page.table(columns, rows, f"{len(rows)} choices", folded=len(rows) > 300)


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [math.nan])


def _when(time_s: float, zone: str) -> str:
    """A date with its zone, or the time on a simulator's clock."""
    return show_time(time_s, zone) if is_date(time_s) else _clock(time_s)


def _span(duration_s: float) -> str:
    return _clock(duration_s) if duration_s < 100 * 3600 else f"{duration_s / 3600:,.0f} h"


def _clock(duration_s: float) -> str:
    minutes, seconds = divmod(round(duration_s), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"
