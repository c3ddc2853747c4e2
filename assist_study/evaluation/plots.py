"""The paper's figures, drawn on axes that the report provides."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from assist_data.report.figures import colour, line_style, plain
from assist_study.evaluation.contest import Contest
from assist_study.evaluation.crossover import Crossovers

_BINS = 15


def mean_regret(axes: Any, contest: Contest, errors: float, events: int | None = None) -> None:
    """Bands reach so many standard errors each way. `events` shows only the first so many."""
    for index, (name, regret) in enumerate(contest.regret.items()):
        curves = regret[:, :events]
        time, mean = np.arange(1, curves.shape[1] + 1), curves.mean(axis=0)
        axes.plot(time, mean, label=plain(name), **line_style(index))
        if len(curves) > 1:
            reach = errors * curves.std(axis=0, ddof=1) / math.sqrt(len(curves))
            low = np.maximum(mean - reach, 0)
            axes.fill_between(time, low, mean + reach, color=colour(index), alpha=0.13, lw=0)
    _label(axes, f"Teams of {contest.size}", "cumulative regret")


def team_regret(axes: Any, contest: Contest, team: int, title: str) -> None:
    for index, (name, regret) in enumerate(contest.regret.items()):
        time = np.arange(1, regret.shape[1] + 1)
        axes.step(time, regret[team], where="post", label=plain(name), **line_style(index))
    _label(axes, title, "cumulative regret")


def histogram(axes: Any, groups: Mapping[str, tuple[int, Crossovers]], events: int) -> None:
    """`groups` is label -> colour, crossovers. Teams with no point stand at the ends."""
    width = math.ceil(events / _BINS)
    edges = np.arange(0, events + width, width)
    middles = np.concatenate([[-2 * width], edges[:-1] + width / 2, [edges[-1] + 2 * width]])
    bar = 0.85 * width / len(groups)
    for place, (label, (index, found)) in enumerate(groups.items()):
        inner = np.histogram(np.array(found.points) - 0.5, edges)[0]
        shift = (place - (len(groups) - 1) / 2) * bar
        counts = [found.never_behind, *inner, found.never_crossed]
        hatch = ("", "////", "....", "xxxx")[place % 4]
        axes.bar(middles + shift, counts, bar, color=colour(index), hatch=hatch, label=plain(label))
    ticks = edges[3:-1:3].tolist()
    axes.set_xticks([middles[0], *ticks, middles[-1]])
    axes.set_xticklabels(["never\nbehind", *map(str, ticks), "never\ncrossed"])
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="crossover point (events)", ylabel="teams")
    axes.legend(loc="upper center")


def _label(axes: Any, title: str, quantity: str) -> None:
    axes.set(title=title, xlabel="event", ylabel=quantity)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=0)
    axes.legend(loc="upper left")
