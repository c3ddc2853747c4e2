"""The page of an analysis."""

from dataclasses import astuple

from assist_data.report.page import Page
from assist_study.analysis import plots
from assist_study.analysis.answers import ALPHA
from assist_study.analysis.outputs import PAPERS_MODEL, answer_lines
from assist_study.analysis.study import Analysis

METHOD = (
    "Linear models with an intercept for each operator and a curve for practice, fitted by "
    "generalised least squares. Type II tests and 95% intervals are cluster-robust by operator "
    "(CR2, with small-sample degrees of freedom), and each answer has Holm's correction at "
    f"{ALPHA}. Individual differences are tested against long stretches of whole blocks. "
    "The paper's model is fitted by REML."
)


def analysis_report(analysis: Analysis) -> Page:
    table, findings = analysis.table, analysis.findings
    first, who = findings.fits[0], findings.individuals
    page = Page(
        f"Analysis of {table.path.name}",
        f"Outcome: {first.coding.formula.outcome}",
        simulated=table.simulated,
        inputs=[table.path],
        method=METHOD,
    )
    for notice in analysis.notices:
        page.notice(notice)
    page.facts(
        {
            "Rows": len(first.residuals),
            "Operators": first.coding.groups.max() + 1,
            "Indicators in use": ", ".join(analysis.indicators) or "none",
            "Mean outcome": first.coding.outcome.mean(),
            "SD between operators": who.sd,
            "Residual SD": first.residual_sd,
        }
    )
    page.heading("Answers")
    page.bullets(answer_lines(analysis))
    if cells := analysis.conditions.table():
        page.table(cells[0], cells[1:], "The plain means of each condition")
    for section in (_effects, _means, _operators, _checks, _paper):
        section(page, analysis)
    return page


def _effects(page: Page, analysis: Analysis) -> None:
    effects = analysis.findings.effects.values()
    page.heading("Effects")
    page.bullets(str(fit.coding.formula) for fit in analysis.findings.fits)
    page.table(
        ["Term", "F", "df", "Error df", "p", "A unit", "From", "To", "Standardised", "From", "To"],
        [astuple(effect) for effect in effects],
        "Each term, from the first model that has it, with 95% intervals. within(x) is x above "
        "the operator's own mean, and between(x) is that mean.",
    )
    if sized := [effect for effect in effects if effect.low == effect.low]:
        caption = "The change for one standard deviation, in residual standard deviations."
        with page.figure(caption, height_in=1 + 0.3 * len(sized)) as (axes,):
            plots.effect_sizes(axes, sized)


def _means(page: Page, analysis: Analysis) -> None:
    if not analysis.means:
        return
    page.heading("Marginal means")
    names = list(dict.fromkeys(mean.variable for mean in analysis.means))
    columns = min(len(names), 3)
    rows = -(-len(names) // columns)
    outcome = analysis.findings.fits[0].coding.formula.outcome
    unit = f"geometric mean {outcome[4:-1]}" if outcome.startswith("log(") else outcome
    caption = (
        "The mean had the variable always been at that level. The 95% intervals include how "
        "operators differ, so judge a difference by its effect above, not by their overlap."
    )
    with page.figure(caption, rows, columns, height_in=2.4 * rows) as panels:
        for axes, name in zip(panels, names, strict=False):
            plots.means(axes, [mean for mean in analysis.means if mean.variable == name], unit)
        for axes in panels[len(names) :]:
            axes.set_visible(False)
    header = ["Variable", "Level", "Mean", "From", "To"]
    page.table(header, map(astuple, analysis.means), "Marginal means", folded=True)


def _operators(page: Page, analysis: Analysis) -> None:
    fit, trials = analysis.findings.fits[0], analysis.trials
    page.heading("Operators and practice")
    with page.figure("Each operator's difference from the model.", height_in=3) as (axes,):
        plots.operators(axes, fit, trials)
    page.table(
        ["F", "df", "Error df", "p", "SD between operators", "From", "To", "Share of variance"],
        [astuple(analysis.findings.individuals)],
        "Individual differences, with a 95% interval",
    )
    caption = "The outcome over a sitting, less the mean of its task type and difficulty."
    with page.figure(caption, height_in=3) as (axes,):
        plots.practice(axes, fit, trials)


def _checks(page: Page, analysis: Analysis) -> None:
    page.heading("Checks")
    for fit in analysis.findings.fits:
        caption = (
            f"Residuals of {fit.coding.formula}. The tests allow for a fan (left) and for skew "
            "(middle), but a log scale may then show more. A trend (right) is a misfit."
        )
        with page.figure(caption, 1, 3, height_in=3) as panels:
            plots.residuals(panels, fit, analysis.trials)


def _paper(page: Page, analysis: Analysis) -> None:
    design, fit = analysis.paper_design, analysis.paper_fit
    page.heading("The paper's model")
    page.text(PAPERS_MODEL)
    page.text(design.formula)
    page.table(
        ["Term", "Chi-square", "df", "p"],
        [astuple(test) for test in (*fit.wald, fit.operator_test)],
        "Type II Wald tests of the REML fit. The last row is the likelihood-ratio test of the "
        f"operator intercept. Factors: {', '.join(sorted(design.factors)) or 'none'}.",
    )
