"""An evaluation as CSV files, JSON and lines for the terminal."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from assist_data.output import new_file
from assist_data.table import csv_cell, indicators_line, write_csv
from assist_selector.policies.registry import HINDSIGHT
from assist_study.evaluation.contest import Contest
from assist_study.evaluation.crossover import Crossovers
from assist_study.evaluation.static_tables import CROSS_VALIDATED
from assist_study.evaluation.study import Evaluation
from assist_study.evaluation.teams import largest_overlap

FORMAT_VERSION = 1
HINDSIGHT_NOTE = (
    f"{HINDSIGHT}, the paper's baseline, is fitted on the events that it is judged on, so it wins "
    f"even on pure noise. {CROSS_VALIDATED} is the same table, judged on events it has not seen."
)


def write_tables(evaluation: Evaluation, folder: Path) -> None:
    operators = evaluation.plan.grid.operators
    teams = [team for contest in evaluation.contests for team in contest.teams.tolist()]
    places = ((number, operators[o]) for number, team in enumerate(teams) for o in team)
    write_csv(folder / "teams.csv", ("team", "operator"), places)
    with new_file(folder / "choices.csv") as file:
        file.write("policy,team,event,operator\n")
        file.writelines(_choices(evaluation))


def summary(evaluation: Evaluation) -> dict[str, Any]:
    plan = evaluation.plan
    return {
        "version": FORMAT_VERSION,
        "simulated": plan.grid.simulated,
        "operators": len(plan.grid.operators),
        "events": len(plan.grid.events),
        "indicators": list(plan.grid.indicator_names),
        "seed": plan.seed,
        "settings": plan.settings,
        "baseline_note": HINDSIGHT_NOTE,
        "sizes": [_contest(contest) for contest in evaluation.contests],
        "sharing": [
            {
                "team_size": check.size,
                "policy": check.policy,
                "shared": _crossovers(check.shared),
                "independent": _crossovers(check.independent),
                "h": check.h,
                "p": check.p,
            }
            for check in evaluation.sharing
        ],
    }


def summary_lines(evaluation: Evaluation) -> list[str]:
    policies = evaluation.plan.entrants
    width = max(len("team size"), *map(len, policies))
    return [
        indicators_line(evaluation.plan.grid.indicator_names),
        f"Mean regret after {len(evaluation.plan.grid.events)} events (lower is better)",
        f"{'team size':{width}}" + "".join(f"{c.size:10}" for c in evaluation.contests),
        *(
            f"{name:{width}}" + "".join(f"{c.mean_final(name):10.4g}" for c in evaluation.contests)
            for name in policies
        ),
        *([HINDSIGHT_NOTE] if HINDSIGHT in policies else []),
    ]


def _choices(evaluation: Evaluation) -> Iterator[str]:
    """The lines of each policy and team."""
    grid = evaluation.plan.grid
    events, operators = list(map(csv_cell, grid.events)), list(map(csv_cell, grid.operators))
    for policy in evaluation.plan.entrants:
        asked = (
            row
            for contest in evaluation.contests
            for row in np.take_along_axis(contest.teams, contest.choices[policy], axis=1)
        )
        for team, row in enumerate(asked):
            start, picks = f"{csv_cell(policy)},{team}", zip(events, row.tolist(), strict=True)
            yield "".join([f"{start},{event},{operators[pick]}\n" for event, pick in picks])


def _contest(contest: Contest) -> dict[str, Any]:
    return {
        "team_size": contest.size,
        "teams": len(contest.teams),
        "largest_overlap": largest_overlap(contest.teams),
        "regret": {
            name: {"mean": contest.mean_final(name), "sd": contest.sd_final(name)}
            for name in contest.regret
        },
        "crossovers": {name: _crossovers(found) for name, found in contest.crossovers.items()},
        "anova": contest.anova and asdict(contest.anova),
        "differences": [asdict(difference) for difference in contest.differences],
    }


def _crossovers(found: Crossovers) -> dict[str, Any]:
    return {"crossed": len(found.points), "median": found.median, **asdict(found)}
