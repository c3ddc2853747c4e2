"""The page of an analysis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from assist_data.report.figures import GREY, colour, plain, point_style
from assist_data.report.page import Page
from assist_study.analysis.answers import ALPHA, answers, p_text
from assist_study.analysis.design import Array, Design
from assist_study.analysis.model import Fit

MAX_POINTS = 5000
MAX_NAMED = 40
_BINS = 5
_UNIT = "score per second"


def analysis_report(
    name: str, design: Design, fit: Fit, notices: Sequence[str], *, simulated: bool
) -> Page:
    page = Page(f"Analysis of {name}", design.formula, simulated=simulated)
    for notice in notices:
        page.notice(notice)
    page.facts(
        {
            "Rows": len(design.productivity),
            "Operators": len(fit.operator_effects),
            "Mean productivity": float(design.productivity.mean()),
            "SD between operators": fit.operator_sd,
            "Residual SD": fit.residual_sd,
        }
    )
    page.heading("Answers")
    page.bullets(f"{key}. {a.question} {a.answer}" for key, a in answers(design, fit).items())
    page.heading("Tests")
    _tests(page, design, fit)
    page.heading("Effects")
    _effects(page, design, fit)
    _operators(page, fit)
    page.heading("Checks")
    _checks(page, design, fit)
    return page


def _tests(page: Page, design: Design, fit: Fit) -> None:
    factors = ", ".join(sorted(design.factors)) or "none"
    page.table(
        ["Term", "Chi-square", "df", "p", f"Below {ALPHA}"],
        [
            [t.term, t.chisq, t.df, p_text(t.p) if t.df else None, "yes" if t.p < ALPHA else ""]
            for t in (*fit.wald, fit.operator_test)
        ],
        "Type II Wald tests of the REML fit, as in the paper's table II. The last row is the "
        f"likelihood-ratio test of the operator intercept. Factors: {factors}.",
    )


def _effects(page: Page, design: Design, fit: Fit) -> None:
    absent = np.zeros(len(design.productivity))
    types, levels = (design.values.get(name, absent) for name in ("task_type", "difficulty"))
    if design.crossed:
        labels = [f"{task_type} {level}" for task_type, level in zip(types, levels, strict=True)]
        _, cells = np.unique(labels, return_inverse=True)
        own = design.productivity - [fit.operator_effects[name] for name in design.operators]
        adjusted = own - (np.bincount(cells, own) / np.bincount(cells))[cells]
        caption = (
            "Productivity less the means of its task, difficulty and operator, with 95% intervals. "
            f"A variable with many values is shown in {_BINS} groups of equal size."
        )
        with page.figure(caption, 1, len(design.crossed), height_in=2.9, sharey=True) as panels:
            for axes, name in zip(panels, design.crossed, strict=True):
                axes.axhline(0, color=GREY, linewidth=0.8)
                _means(axes, design.values[name], adjusted, **point_style(0))
                _mark_levels(axes, design.values[name])
                axes.set_xlabel(plain(name))
            panels[0].set_ylabel(_UNIT)
    with page.figure("Mean productivity by task type and difficulty.", height_in=3) as (axes,):
        for index, task_type in enumerate(np.unique(types)[:8]):
            rows = types == task_type
            label = plain(task_type) if "task_type" in design.values else "all"
            _means(axes, levels[rows], design.productivity[rows], label=label, **point_style(index))
        _mark_levels(axes, levels)
        axes.set(xlabel="difficulty", ylabel=_UNIT)
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))


def _means(axes: Any, x: Array, y: Array, **style: Any) -> None:
    levels = np.unique(x)
    if len(levels) <= _BINS:
        groups = [np.flatnonzero(x == level) for level in levels]
    else:
        groups = np.array_split(np.argsort(x), _BINS)
    reach = [1.96 * y[g].std(ddof=1) / np.sqrt(len(g)) if len(g) > 1 else 0 for g in groups]
    places, means = ([values[group].mean() for group in groups] for values in (x, y))
    axes.errorbar(places, means, reach, capsize=3, **style)
    axes.margins(x=0.15)


def _mark_levels(axes: Any, x: Array) -> None:
    if len(levels := np.unique(x)) <= _BINS:
        axes.set_xticks(levels)


def _operators(page: Page, fit: Fit) -> None:
    names = sorted(fit.operator_effects, key=lambda name: fit.operator_effects[name])
    with page.figure("Each operator's estimated difference from the mean.", height_in=3) as (axes,):
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot([fit.operator_effects[name] for name in names], **point_style(0))
        if len(names) <= MAX_NAMED:
            axes.set_xticks(range(len(names)), [plain(name, 12) for name in names], rotation=45)
        axes.set(xlabel="operator", ylabel=_UNIT)


def _checks(page: Page, design: Design, fit: Fit) -> None:
    rows = len(fit.residuals)
    kept = np.unique(np.linspace(0, rows - 1, MAX_POINTS).astype(int))
    dots = {"s": 7, "alpha": 0.4, "color": colour(0), "linewidths": 0}
    caption = (
        "The tests assume residuals of even spread (left) that follow the line (right). A fan or a "
        "curve makes the p-values approximate."
    )
    with page.figure(caption, 1, 2, height_in=3.2) as (spread, shape):
        spread.scatter((design.productivity - fit.residuals)[kept], fit.residuals[kept], **dots)
        spread.set(xlabel="fitted productivity", ylabel="residual")
        normal = ndtri((kept + 0.5) / rows)
        shape.scatter(normal, np.sort(fit.residuals)[kept], **dots)
        shape.plot(normal, normal * fit.residuals.std(), color=GREY)
        shape.set(xlabel="normal quantile", ylabel="residual")
