"""report.html: the paper's figures 5 to 13 and table I, for the user's table."""

import json
import math
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from assist_data.report.page import Page
from assist_selector.policies.registry import HINDSIGHT
from assist_study.evaluation import plots
from assist_study.evaluation.contest import Contest
from assist_study.evaluation.outputs import HINDSIGHT_NOTE
from assist_study.evaluation.static_tables import TABLES
from assist_study.evaluation.statistics import Difference
from assist_study.evaluation.study import Evaluation
from assist_study.evaluation.teams import largest_overlap

_PAPER_FIGURES = {3: 10, 4: 11, 5: 12, 6: 13}


def evaluation_report(
    inputs: Sequence[Path], evaluation: Evaluation, notices: Sequence[str]
) -> Page:
    plan = evaluation.plan
    page = Page(
        "Whom to ask: policies compared",
        inputs[0].name,
        simulated=plan.grid.simulated,
        seed=plan.seed,
        inputs=inputs,
        method="The offline comparison of McGuire et al. 2019, Everybody Needs Somebody Sometimes.",
    )
    page.facts(
        {
            "Operators": len(plan.grid.operators),
            "Events": len(plan.grid.events),
            "Task types": len(plan.grid.task_types),
            "Teams": sum(plan.counts.values()),
            "Seed": plan.seed,
        }
    )
    for notice in notices:
        page.notice(f"Note: {notice}.")
    for section in (_result, _regret, _crossovers, _tests, _sharing, _method):
        section(page, evaluation)
    return page


def _result(page: Page, evaluation: Evaluation) -> None:
    contests = evaluation.contests
    page.heading("Result")
    page.text(
        "Regret is the productivity (score per second) lost by not asking the operator who turned "
        "out best, summed over events. Lower is better. It includes luck, so nobody reaches 0."
    )
    page.text(f"{HINDSIGHT_NOTE} Both need everybody's results, so no robot could run them.")
    page.bullets(_verdict(contest) for contest in contests)
    page.table(
        ["Policy", *(f"Teams of {contest.size}" for contest in contests)],
        [[name, *(c.mean_final(name) for c in contests)] for name in evaluation.plan.entrants],
        "Mean regret after the last event",
    )


def _verdict(contest: Contest) -> str:
    ranked = sorted(contest.regret, key=contest.mean_final)
    best, *others = [name for name in ranked if name != HINDSIGHT] or ranked
    scope = f"Teams of {contest.size}" + (f", {HINDSIGHT} aside" if ranked[0] != best else "")
    unsure = [
        other
        for other in others
        for gap in contest.differences
        if {gap.policy, gap.other} == {best, other} and not _is_clear(gap)
    ]
    start = f"{scope}: {best} has the least regret"
    if unsure:
        return f"{start}, but with these few operators it cannot be told from {', '.join(unsure)}."
    return f"{start}, clearly." if others else f"{scope}: only {best} took part."


def _is_clear(gap: Difference) -> bool:
    return gap.low > 0 or gap.high < 0


def _regret(page: Page, evaluation: Evaluation) -> None:
    page.heading("Cumulative regret")
    contests = evaluation.contests
    ends = [contests[0], contests[-1]][: len(contests)]
    caption = "The start, where crossovers lie; bands of 2 standard errors (the paper's figure 5)"
    with page.figure(caption, 1, len(ends)) as panels:
        for axes, contest in zip(panels, ends, strict=True):
            plots.mean_regret(axes, contest, 2, _zoom(contest))
    first = contests[0]
    last_policy = ([name for name in first.regret if name not in TABLES] or list(first.regret))[-1]
    team = int(np.argsort(first.regret[last_policy][:, -1], kind="stable")[len(first.teams) // 2])
    caption = f"One team, the one with the median regret of {last_policy} (the paper's figure 6)"
    with page.figure(caption) as (axes,):
        plots.team_regret(axes, first, team, f"Team {team}, of {first.size}")
    for contest in contests:
        caption = f"All events, teams of {contest.size}; bands of 5 standard errors"
        if contest.size in _PAPER_FIGURES:
            caption += f" (the paper's figure {_PAPER_FIGURES[contest.size]})"
        with page.figure(caption) as (axes,):
            plots.mean_regret(axes, contest, 5)


def _zoom(contest: Contest) -> int:
    points = [point for found in contest.crossovers.values() for point in found.points]
    return max(30, math.ceil(1.2 * np.median(points))) if points else 50


def _crossovers(page: Page, evaluation: Evaluation) -> None:
    contests, order = evaluation.contests, list(evaluation.plan.entrants)
    if not contests[0].crossovers:
        return
    page.heading("Crossover points")
    page.text(
        "A team's crossover point is the event from which a policy's cumulative regret stays at "
        "or below that of informed_static. A team that is behind at the end has never crossed."
    )
    page.table(
        ["Team size", "Policy", "Never behind", "Crossed", "Median point", "Never crossed"],
        [
            [c.size, name, found.never_behind, len(found.points), found.median, found.never_crossed]
            for c in contests
            for name, found in c.crossovers.items()
        ],
        "Teams by how they fared against informed_static",
    )
    names = list(contests[0].crossovers)
    shown = [name for name in names if name not in ("random", "static", *TABLES)] or names
    columns = min(2, len(contests))
    rows = math.ceil(len(contests) / columns)
    caption = "Crossover points (the paper's figure 9)"
    with page.figure(caption, rows, columns, height_in=3.0 * rows) as panels:
        for axes, contest in zip(panels, contests, strict=False):
            groups = {name: (order.index(name), contest.crossovers[name]) for name in shown}
            plots.histogram(axes, groups, len(evaluation.plan.grid.events))
            axes.set_title(f"Teams of {contest.size}")
        for axes in panels[len(contests) :]:
            axes.set_visible(False)


def _tests(page: Page, evaluation: Evaluation) -> None:
    contests = evaluation.contests
    if len(evaluation.plan.entrants) < 2:
        return
    page.heading("Differences between policies")
    page.table(
        ["Team size", "F", "df", "Error df", "p", "\N{GREEK SMALL LETTER ETA}\N{SUPERSCRIPT TWO}"],
        [[c.size, *(astuple(c.anova) if c.anova else [None] * 5)] for c in contests],
        "ANOVA of final regret by policy (the paper's table I); blank where teams do not differ",
    )
    page.text(
        "ANOVA and Tukey's HSD take teams to be independent, as the paper does. Teams share "
        "operators, so those p values are too small. The 95% intervals below pair policies by team "
        "and resample operators: trust them over the p values. They hold for this list of events. "
        "Tukey's p is not computed to better than about 1e-10."
    )
    for contest in contests:
        page.table(
            ["Policy", "Less", "Difference", "From", "To", "Clear", "Tukey p"],
            [
                [d.policy, d.other, d.mean, d.low, d.high, _is_clear(d), d.tukey_p]
                for d in contest.differences
            ],
            f"Paired differences in final regret, teams of {contest.size}",
            folded=contest is not contests[0],
        )


def _sharing(page: Page, evaluation: Evaluation) -> None:
    checks = evaluation.sharing
    page.heading("Shared against independent teams")
    if not checks:
        page.text("Not checked: it takes a policy that learns, and at least ten teams.")
        return
    page.text(
        "Independent teams need hundreds of operators, so this check uses simulated look-alikes of "
        "the table's operators: teams from a pool of about ten, against teams that share nobody. A "
        "small p says that reusing a few operators shifts the crossover points; a large one does "
        "not prove that it is harmless."
    )
    page.table(
        ["Team size", "Policy", "Crossed, shared", "Crossed, independent", "H", "p"],
        [
            [c.size, c.policy, len(c.shared.points), len(c.independent.points), c.h, c.p]
            for c in checks
        ],
        "Kruskal-Wallis test of the crossover points; never behind ranks first, never crossed last",
    )
    caption = "Crossover points of simulated look-alikes (the paper's figures 7 and 8)"
    with page.figure(caption, 1, len(checks)) as panels:
        for axes, check in zip(panels, checks, strict=True):
            groups = {"shared": (0, check.shared), "independent": (1, check.independent)}
            plots.histogram(axes, groups, len(evaluation.plan.grid.events))
            axes.set_title(f"Teams of {check.size}")


def _method(page: Page, evaluation: Evaluation) -> None:
    plan = evaluation.plan
    page.heading("Method")
    page.bullets(
        [
            "Each policy starts afresh for each team, and sees only the chosen operator's result.",
            f"Indicators: {', '.join(plan.grid.indicator_names) or 'none'}.",
            f"Settings: {json.dumps(plan.settings) if plan.settings else 'the defaults'}.",
        ]
    )
    rows = []
    for contest in evaluation.contests:
        places = np.bincount(contest.teams.ravel(), minlength=len(plan.grid.operators))
        overlap = largest_overlap(contest.teams)
        rows.append([contest.size, len(contest.teams), overlap, places.min(), places.max()])
    columns = ["Team size", "Teams", "Most shared by two", "Fewest places", "Most places"]
    page.table(columns, rows, "Teams, and the places that one operator has in them")
