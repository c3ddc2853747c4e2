"""Model formulas in R's notation. A user's formula is parsed, and never run as code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assist_common.errors import InputError
from assist_common.optional import require
from assist_common.settings import suggest
from assist_study.analysis.linear import Term

PRACTICE = "practice"
FUNCTIONS = ("factor", "log", "within", "between")
MAX_LENGTH = 1000
MAX_SIGNS = 60
MAX_CROSSINGS = 6
MAX_VARIABLES = 12
MAX_TERMS = 64
_OPERATOR = re.compile(r"\+\s*\(\s*1\s*\|\s*operator\s*\)")
_VARIABLE = re.compile(r"(\w+)\s*\(\s*(\w+)\s*\)|\w+")
_EXAMPLE = "such as 'log(duration_s) ~ workload * attention + task_type + practice'"


@dataclass(frozen=True)
class Formula:
    """A variable is a column, `practice`, or one of FUNCTIONS of a column."""

    outcome: str
    terms: tuple[Term, ...]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    def __str__(self) -> str:
        return f"{self.outcome} ~ " + " + ".join([*map(":".join, self.terms), "(1 | operator)"])


def function_of(variable: str) -> str:
    """Empty for a plain column."""
    function, _, rest = variable.partition("(")
    return function if function in FUNCTIONS and rest else ""


def column_of(variable: str) -> str:
    return variable.partition("(")[2][:-1] if function_of(variable) else variable


def parse_formula(text: str, columns: Sequence[str]) -> Formula:
    text = _OPERATOR.sub("", text)
    if len(text) > MAX_LENGTH:
        raise InputError(f"--formula: past the limit of {MAX_LENGTH} characters; shorten it")
    if sum(map(text.count, "+-*:/(")) > MAX_SIGNS or text.count("*") > MAX_CROSSINGS:
        raise InputError(
            f"--formula: past the limit of {MAX_SIGNS} signs, {MAX_CROSSINGS} of them *; use fewer"
        )
    if odd := re.search(r"[^\w\s~+*:/()-]|\*\s*\*", text):
        raise InputError(
            f"--formula: cannot use {odd[0]!r}; join columns with + - * : / and brackets. The only "
            "random term is + (1 | operator), which is always there"
        )
    found: dict[str, str] = {}  # The parser sees only names of our own making.

    def stand_in(match: re.Match[str]) -> str:
        if match[0] == "1":
            return "1"
        return found.setdefault(_variable(match, columns), f"v{len(found)}")

    masked = _VARIABLE.sub(stand_in, text)
    if len(found) > MAX_VARIABLES:
        raise InputError(f"--formula: past the limit of {MAX_VARIABLES} variables; use fewer")
    variables = {mask: variable for variable, mask in found.items()}
    patsy = require("patsy", "--formula")
    try:
        model = patsy.ModelDesc.from_formula(masked)
        left, right = (
            [tuple(variables[factor.code] for factor in term.factors) for term in side]
            for side in (model.lhs_termlist, model.rhs_termlist)
        )
        ((outcome,),) = left
    except (patsy.PatsyError, KeyError, ValueError):
        raise InputError(f"--formula: expected an outcome, ~ and terms, {_EXAMPLE}") from None
    if () not in right:
        raise InputError("--formula: the intercept cannot be removed; take out the - 1")
    if len(right) > MAX_TERMS + 1:
        raise InputError(f"--formula: past the limit of {MAX_TERMS} terms; cross fewer variables")
    return Formula(outcome, tuple(sorted(filter(None, right), key=len)))


def _variable(match: re.Match[str], columns: Sequence[str]) -> str:
    function, typed = match[1], match[2] or match[0]
    if function and function not in FUNCTIONS:
        raise InputError(f"--formula: no function {function!r}; use {', '.join(FUNCTIONS)}")
    column = typed if typed in columns else typed.lower()
    known = list(columns) if function else [*columns, PRACTICE]
    if column not in known:
        raise InputError(f"--formula: the table has no column {typed!r}; {suggest(column, known)}")
    return f"{function}({column})" if function else column
