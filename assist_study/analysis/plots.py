"""The figures of an analysis, drawn on axes that the report provides."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from assist_data.report.figures import GREY, colour, plain, point_style
from assist_study.analysis.linear import Array, own_means
from assist_study.analysis.regression import Effect, Mean, Regression
from assist_study.analysis.trials import Trials

MAX_POINTS = 1500
MAX_NAMED = 40
_BINS = 30


def effect_sizes(axes: Any, effects: Sequence[Effect]) -> None:
    sizes = [effect.standardised for effect in effects]
    reach = [effect.standardised_high - effect.standardised for effect in effects]
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.errorbar(sizes, range(len(effects)), xerr=reach, capsize=3, **point_style(0))
    axes.set_yticks(range(len(effects)), [plain(effect.term, 48) for effect in effects])
    axes.set(xlabel="standardised effect, with its 95% interval", ylim=(len(effects) - 0.5, -0.5))


def means(axes: Any, found: Sequence[Mean], unit: str) -> None:
    middle, low, high = np.array([(mean.mean, mean.low, mean.high) for mean in found]).T
    named = isinstance(found[0].level, str)
    places = range(len(found)) if named else [mean.level for mean in found]
    axes.errorbar(places, middle, [middle - low, high - middle], capsize=3, **point_style(0))
    labels = [plain(mean.level, 15) if named else f"{mean.level:.3g}" for mean in found]
    axes.set_xticks(places, labels, rotation=30 if named else 0)
    axes.set(xlabel=plain(found[0].variable), ylabel=plain(unit))
    axes.margins(x=0.2)


def operators(axes: Any, fit: Regression, trials: Trials) -> None:
    names, first = np.unique(trials.operators[fit.coding.rows], return_index=True)
    levels = (fit.deviations - fit.residuals)[first]
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(np.sort(levels), **point_style(0))
    if len(names) <= MAX_NAMED:
        labels = [plain(name, 12) for name in names[levels.argsort()]]
        axes.set_xticks(range(len(names)), labels, rotation=45)
    axes.set(xlabel="operator", ylabel=plain(fit.coding.formula.outcome))


def practice(axes: Any, fit: Regression, trials: Trials) -> None:
    rows, outcome = fit.coding.rows, fit.coding.outcome
    _by_trial(axes, trials.trial[rows], outcome - own_means(outcome, trials.cells[rows]))
    axes.set_ylabel(plain(fit.coding.formula.outcome))


def residuals(panels: Sequence[Any], fit: Regression, trials: Trials) -> None:
    spread, shape, course = panels
    count = len(fit.residuals)
    kept = np.unique(np.linspace(0, count - 1, MAX_POINTS).astype(int))
    dots = {"s": 7, "alpha": 0.4, "color": colour(0), "linewidths": 0}
    spread.scatter((fit.coding.outcome - fit.residuals)[kept], fit.residuals[kept], **dots)
    spread.set(xlabel="fitted", ylabel="residual")
    normal = ndtri((kept + 0.5) / count)
    shape.scatter(normal, np.sort(fit.residuals)[kept], **dots)
    shape.plot(normal, normal * fit.residuals.std(), color=GREY)
    shape.set(xlabel="normal quantile", ylabel="residual")
    _by_trial(course, trials.trial[fit.coding.rows], fit.residuals)
    course.set_ylabel("mean residual")


def _by_trial(axes: Any, trial: Array, values: Array) -> None:
    bins = (trial - 1) * _BINS // trial.max()
    first = np.unique(bins, return_index=True)[1]
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(own_means(trial, bins)[first], own_means(values, bins)[first], **point_style(0))
    axes.set_xlabel("trial")
