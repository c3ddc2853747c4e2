"""Fit the paper's model, and test its terms as R's lme4 and car do."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc

from assist_common.errors import AssistError, InputError
from assist_common.optional import require
from assist_common.progress import step
from assist_study.analysis.design import Design
from assist_study.analysis.linear import (
    Array,
    Term,
    basis_of,
    own_means,
    split_like,
    type_two,
    whiten,
)

OPERATOR_TERM = "(1|operator)"
SINGULAR_RATIO = 1e-6  # Of the operators' variance to the residual one.


@dataclass(frozen=True)
class Test:
    """With df 0 the data cannot tell the term from the others, and the rest is NaN."""

    term: str
    chisq: float
    df: int
    p: float


@dataclass(frozen=True)
class Fit:
    wald: tuple[Test, ...]
    operator_test: Test
    operator_sd: float
    residual_sd: float
    operators: int
    singular: bool
    notices: tuple[str, ...]


def fit_model(design: Design) -> Fit:
    """REML for the Wald tests, and maximum likelihood for the test of the operator intercept."""
    blocks = {term: design.columns(term) for term in [(), *design.terms()]}
    basis = basis_of(np.hstack(list(blocks.values())))
    names, groups = np.unique(design.operators, return_inverse=True)
    plain = design.productivity - basis @ (basis.T @ design.productivity)
    _check_freedom(design, basis, groups, plain)
    unit = float(plain.std())
    ratio, _ = _variance_ratio(plain / unit, basis, groups, reml=True)
    _, gain = _variance_ratio(plain / unit, basis, groups, reml=False)

    white = {term: whiten(block, groups, ratio) for term, block in blocks.items()}
    response = whiten(design.productivity[:, None], groups, ratio)
    _, (squares,), *_ = np.linalg.lstsq(whiten(basis, groups, ratio), response, rcond=None)
    variance = float(squares) / (len(basis) - basis.shape[1])
    return Fit(
        _wald_tests(white, response, variance),
        _test(OPERATOR_TERM, 2 * gain, 1),
        math.sqrt(ratio * variance),
        math.sqrt(variance),
        len(names),
        ratio == 0,
        _notices(design, basis.shape[1], len(names), singular=ratio == 0),
    )


def _check_freedom(design: Design, basis: Array, groups: Any, residuals: Array) -> None:
    rows, coefficients, operators = *basis.shape, int(groups.max()) + 1
    if rows <= coefficients + operators:
        raise InputError(
            f"{rows} rows are too few for {design.formula}, which has {coefficients} coefficients "
            f"and {operators} operators here; add trials, or choose fewer --indicators"
        )
    within = residuals - own_means(residuals, groups)
    if within.std() <= 1e-9 * np.abs(design.productivity).max():
        raise InputError(
            "the fit failed: the model leaves no variation in productivity to test against; "
            "check the score and duration_s columns"
        )


def _variance_ratio(
    response: Array, basis: Array, groups: Any, *, reml: bool
) -> tuple[float, float]:
    """The operators' variance over the residual one, and the log-likelihood gained by having it."""
    mixed = require("statsmodels.regression.mixed_linear_model", "assist analyze", "statsmodels")
    model = mixed.MixedLM(response, basis * math.sqrt(len(basis)), groups)
    with warnings.catch_warnings(), step(f"fitting by {'REML' if reml else 'likelihood'}"):
        warnings.simplefilter("ignore")  # The boundary and convergence are judged below.
        try:
            # Gradient methods stall near a variance of zero.
            result = model.fit(reml=reml, method="powell", xtol=1e-7, ftol=1e-11)
            at_zero = model.loglike(np.array([1e-5]))  # Its parameter is the root of the ratio.
        except np.linalg.LinAlgError as error:
            raise AssistError(f"the fit failed ({error}); choose fewer --indicators") from None
    ratio = float(np.asarray(result.cov_re)[0, 0] / result.scale)
    if ratio < SINGULAR_RATIO:
        return 0.0, 0.0
    if not (result.converged and math.isfinite(result.llf)):
        raise AssistError("the fit failed to converge; choose fewer --indicators")
    return (ratio, float(result.llf - at_zero)) if result.llf > at_zero else (0.0, 0.0)


def _wald_tests(blocks: dict[Term, Array], response: Array, variance: float) -> tuple[Test, ...]:
    """Type II: each term after all the terms that do not contain it.

    At the fitted variances, the Wald statistic is the GLS sum of squares that the term adds, over
    the residual variance.
    """
    small = np.asarray(np.linalg.qr(np.hstack([*blocks.values(), response]), mode="r"))
    return tuple(
        _test(":".join(term), np.sum((small[:, -1] @ added) ** 2) / variance, added.shape[1])
        for term, added, _ in type_two(split_like(small, blocks))
    )


def _test(term: str, chisq: float, df: int) -> Test:
    if df == 0:
        return Test(term, math.nan, 0, math.nan)
    chisq = max(float(chisq), 0.0)
    return Test(term, chisq, df, float(chdtrc(df, chisq)))


def _notices(design: Design, rank: int, operators: int, *, singular: bool) -> tuple[str, ...]:
    def width(names: list[str]) -> int:
        sizes = (len(set(design.values[n])) if n in design.factors else 2 for n in names)
        return math.prod(sizes)

    task = [name for name in design.values if name not in design.crossed]
    full = width(design.crossed) + width(task) - 1
    rows = len(design.productivity)
    notices = []
    if singular:
        notices.append(
            "The fit is singular: the variance between operators is estimated as zero, so the "
            "tests are those of an ordinary regression."
        )
    if rank < full:
        notices.append(
            f"The design is rank deficient: {full - rank} of {full} coefficients cannot be "
            "estimated, because some combinations never occur or always occur together. Terms "
            "have fewer degrees of freedom, and one with none has no test."
        )
    if rows < 5 * rank or operators < 5:
        notices.append(
            f"With {rows} rows, {operators} operators and {rank} coefficients, chi-square tests "
            "are rough, and the Wald tests' p-values tend to be too small."
        )
    return tuple(notices)
