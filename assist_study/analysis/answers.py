"""The paper's questions 1a to 1c, answered in plain words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assist_study.analysis.individuals import Individuals
from assist_study.analysis.regression import Effect

ALPHA = 0.05
QUESTIONS = {
    "1a": "Do the distractors change performance?",
    "1b": "Does physiology predict performance?",
    "1c": "Do individual differences matter?",
}


@dataclass(frozen=True)
class Answer:
    yes: bool
    text: str


def holm(tests: Sequence[Effect]) -> list[Effect]:
    """The tests that stay significant when Holm's method corrects for their number."""
    ordered = sorted(tests, key=lambda test: test.p)
    fails = (n for n, test in enumerate(ordered) if test.p >= ALPHA / (len(ordered) - n))
    return ordered[: next(fails, len(ordered))]


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def from_terms(effects: Sequence[Effect]) -> Answer:
    tests = sorted((effect for effect in effects if effect.df), key=lambda test: test.p)
    hidden = ", ".join(effect.term for effect in effects if not effect.df)
    if not tests or (hidden and all(":" in test.term for test in tests)):
        why = f"too few operators vary in {hidden} apart from the other terms"
        return Answer(
            False, f"This table cannot say: {why if hidden else 'it has no such variable'}."
        )
    found, firm = [test for test in tests if test.p < ALPHA], holm(tests)
    if not found:
        nearest = f"No evidence of it. The nearest term is {_described(tests[0])}."
        return Answer(False, nearest + (f" There is no test of {hidden}." if hidden else ""))
    listed = "; ".join(map(_described, found))
    correction = f"a correction for the {len(tests)} tests of this question"
    if not firm:
        return Answer(
            False, f"Perhaps: {listed}. This may be chance, as nothing survives {correction}."
        )
    only = f" Only {', '.join(test.term for test in firm)} would survive {correction}."
    return Answer(True, f"Yes: {listed}." + (only if len(firm) < len(found) else ""))


def from_individuals(found: Individuals) -> Answer:
    if not found.df:
        return Answer(False, "This table cannot say: its operators have too few trials.")
    yes = found.p < ALPHA
    return Answer(
        yes,
        f"{'Yes' if yes else 'No evidence that they do'}: {_quoted(found)}. Who the operator is "
        f"explains an estimated {found.share:.1%} of the variance that the other terms leave.",
    )


def _described(effect: Effect) -> str:
    size = f" {effect.estimate:+.3g} a unit (95% interval {effect.low:.3g} to {effect.high:.3g}),"
    return f"{effect.term},{'' if math.isnan(effect.estimate) else size} {_quoted(effect)}"


def _quoted(test: Effect | Individuals) -> str:
    quoted = f"F({test.df}, {round(test.df_error, 1):g}) = {test.f:.2f}, p = {p_text(test.p)}"
    return quoted.replace("= <", "<")
