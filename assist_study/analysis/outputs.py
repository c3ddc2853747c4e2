"""An analysis as JSON, and as lines for the terminal."""

import math
from dataclasses import asdict
from typing import Any

from assist_data.table import indicators_line
from assist_study.analysis.answers import QUESTIONS, p_text
from assist_study.analysis.study import Analysis

PAPERS_MODEL = (
    "The paper's model, as in its table II. It takes trials to be independent and allows for no "
    "practice, so it can show an effect that is not there. The answers do not use it."
)


def summary(analysis: Analysis) -> dict[str, Any]:
    design, fit, findings = analysis.paper_design, analysis.paper_fit, analysis.findings
    return {
        "formula": design.formula,
        "factors": sorted(design.factors),
        "rows": len(design.productivity),
        "operators": fit.operators,
        "events": len(analysis.table.events()),
        "indicators": analysis.indicators,
        "wald": [asdict(test) for test in (*fit.wald, fit.operator_test)],
        "wald_note": PAPERS_MODEL,
        "operator_sd": fit.operator_sd,
        "residual_sd": fit.residual_sd,
        "singular": fit.singular,
        "answers": {key: answer.text for key, answer in findings.answers.items()},
        "conditions": asdict(analysis.conditions),
        "models": [
            {"formula": str(each.coding.formula), "rows": len(each.residuals)}
            for each in findings.fits
        ],
        "effects": [asdict(effect) for effect in findings.effects.values()],
        "means": [asdict(mean) for mean in analysis.means],
        "individuals": asdict(findings.individuals),
        "simulated": analysis.table.simulated,
        "notices": analysis.notices,
    }


def answer_lines(analysis: Analysis) -> list[str]:
    papers = [f"{key}. {QUESTIONS[key]} {a.text}" for key, a in analysis.findings.answers.items()]
    return papers + analysis.conditions.answer_lines()


def summary_lines(analysis: Analysis) -> list[str]:
    design, effects = analysis.paper_design, analysis.findings.effects.values()
    tests = (*analysis.paper_fit.wald, analysis.paper_fit.operator_test)
    width = max(len(term) for term in [*(t.term for t in tests), *(e.term for e in effects)])
    return [
        *(["The table holds simulated operators."] if analysis.table.simulated else []),
        indicators_line(analysis.indicators),
        PAPERS_MODEL,
        design.formula,
        f"Factors: {', '.join(sorted(design.factors)) or 'none'}.",
        f"{'term':{width}} {'chisq':>9} {'df':>3} {'p':>8}",
        *(
            f"{t.term:{width}} "
            + (f"{t.chisq:9.3f} {t.df:3} {p_text(t.p):>8}" if t.df else "cannot be tested")
            for t in tests
        ),
        "",
        "The answers come from:",
        *(str(fit.coding.formula) for fit in analysis.findings.fits),
        f"{'term':{width}} {'F':>9} {'df':>3} {'p':>8} {'a unit':>10}  95% interval",
        *(
            f"{e.term:{width}} "
            + (f"{e.f:9.3f} {e.df:3} {p_text(e.p):>8}" if e.df else "cannot be tested")
            + (
                ""
                if math.isnan(e.estimate)
                else f" {e.estimate:10.3g}  {e.low:.3g} to {e.high:.3g}"
            )
            for e in effects
        ),
        "",
        *answer_lines(analysis),
        *("".join(f"{cell:>14}" for cell in row) for row in analysis.conditions.table()),
        *analysis.notices,
    ]
