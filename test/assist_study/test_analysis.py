import csv
import json
import math
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("statsmodels", reason="assist analyze needs statsmodels")

from assist_bringup.cli import main
from assist_data.table import Row, read_table, write_table
from assist_study.analysis.answers import holm
from assist_study.analysis.regression import Effect

R_PROGRAM = """
suppressMessages({library(lme4); library(car)})
d <- read.csv(commandArgs(TRUE)[1])
for (name in c("workload", "attention", "difficulty"))
  if (length(unique(d[[name]])) <= 3) d[[name]] <- factor(d[[name]])
d <- na.omit(transform(d, y = score / duration_s))
fixed <- y ~ workload * attention * gsr_us * heart_rate_bpm + task_type / difficulty
fit <- lmer(update(fixed, . ~ . + (1 | operator)), d)
a <- Anova(fit)
gain <- 2 * as.numeric(logLik(refitML(fit)) - logLik(lm(fixed, d)))
term <- c(rownames(a), "(1|operator)")
write.csv(data.frame(term, chisq = c(a$Chisq, gain), df = c(a$Df, 1)))
"""


def cohort(seed=0, operators=8, events=60, talent=0.02, levels=3):
    rng = np.random.default_rng(seed)
    skill = talent * rng.standard_normal(operators)
    rows = []
    for event in range(events):
        task, difficulty = "abc"[rng.integers(3)], float(rng.integers(3))
        for who in range(operators):
            known = {name: float(rng.integers(levels)) for name in ("attention", "workload")}
            known |= {"heart_rate_bpm": rng.normal(70 + who, 5), "gsr_us": rng.lognormal(1, 0.3)}
            score = 0.5 + skill[who] - 0.04 * known["attention"] / levels + rng.normal(0, 0.03)
            rows.append(Row(str(event), f"sim_{who}", task, difficulty, score, 10.0, known, True))
    return rows


@pytest.fixture
def analyze(tmp_path_factory, capsys):
    def analyze(rows, *options):
        analyze.path = tmp_path_factory.mktemp("table") / "table.csv"
        write_table(analyze.path, rows)
        status = main(["analyze", str(analyze.path), "--json", *options])
        out, error = capsys.readouterr()
        return json.loads(out, parse_constant=pytest.fail) if status == 0 else (status, error)

    return analyze


def assert_agrees(result, expected):
    assert [test["term"] for test in result["wald"]] == [row["term"] for row in expected]
    for test, row in zip(result["wald"], expected, strict=True):
        assert test["df"] == int(row["df"])
        assert test["chisq"] == pytest.approx(float(row["chisq"]), rel=1e-3)


def test_the_reference_table_agrees_with_r(shared_data, tmp_path, capsys):
    data = shared_data / "mixed_model"
    assert main(["analyze", str(data / "table.csv"), "--json", "--out", str(tmp_path)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert_agrees(result, list(csv.DictReader((data / "expected.csv").read_text().splitlines())))
    assert [answer[:3] for answer in result["answers"].values()] == ["Yes", "No ", "Yes"]
    assert (tmp_path / "report.html").read_text().count("<img") == 6


def test_subjects_who_drop_out_agree_with_r(shared_data, analyze):
    """Subjects keep 5 to 149 trials. The figures are R_PROGRAM's, on lme4 1.1-31 and car 3.1-1."""
    rows = read_table(shared_data / "mixed_model" / "table.csv").rows
    result = analyze([row for row in rows if int(row.event) < 5 + 9 * int(row.operator[2:])])
    from_r = {
        "workload": 10.13380,
        "heart_rate_bpm": 0.4715647,
        "attention:gsr_us": 0.1467395,
        "task_type:difficulty": 452.1952,
        "(1|operator)": 49.05800,
    }
    ours = {test["term"]: test["chisq"] for test in result["wald"] if test["term"] in from_r}
    assert ours == pytest.approx(from_r, rel=1e-4)


def unbalanced(rows):
    kept = [
        row for n, row in enumerate(rows) if n % 7 and int(row.event) > 5 * int(row.operator[4])
    ]
    gap = {"attention": 0.0, "workload": 0.0, "heart_rate_bpm": 70.0}
    return [replace(row, indicators=gap) if n % 11 == 0 else row for n, row in enumerate(kept)]


def empty_cells(rows):
    return [
        row
        for row in rows
        if (row.indicators["attention"], row.indicators["workload"]) != (2, 1)
        and (row.task_type, row.difficulty) != ("b", 2)
    ]


@pytest.mark.parametrize(
    "rows",
    [unbalanced(cohort()), unbalanced(cohort(levels=50)), empty_cells(cohort(1))],
    ids=["unbalanced", "slopes", "empty cells"],
)
def test_agrees_with_r_where_it_is_installed(analyze, rows):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    result = analyze(rows)
    (program := analyze.path.with_suffix(".R")).write_text(R_PROGRAM)
    done = subprocess.run(["Rscript", program, analyze.path], capture_output=True, text=True)
    if "there is no package" in done.stderr:
        pytest.skip("R lacks lme4 or car")
    assert_agrees(result, list(csv.DictReader(done.stdout.splitlines())))


def test_a_balanced_design_gives_the_classical_analysis_of_variance(analyze):
    rng = np.random.default_rng(0)
    y = 1 + 0.1 * rng.standard_normal((6, 1, 1)) + 0.1 * rng.standard_normal((6, 3, 4))
    rows = [
        Row(f"{level}_{n}", f"o{who}", "a", 1, y[who, level, n], 1, {"workload": level})
        for who, level, n in np.ndindex(y.shape)
    ]
    people, levels = y.mean((1, 2), keepdims=True), y.mean((0, 2), keepdims=True)
    error = ((y - people - levels + y.mean()) ** 2).sum() / (72 - 6 - 2)
    result = analyze(rows)
    assert result["formula"] == "productivity ~ workload + (1 | operator)"
    assert result["wald"][0]["chisq"] == pytest.approx(72 * levels.var() / error, rel=1e-4)
    assert result["operator_sd"] == pytest.approx(math.sqrt(people.var(ddof=1) - error / 12), 1e-4)


def test_units_and_order_change_nothing(analyze):
    rows = unbalanced(cohort(2))
    scaled = [
        replace(
            row,
            score=row.score * 1e-6,
            indicators={k: 1e5 + 1e3 * v for k, v in row.indicators.items()},
        )
        for row in reversed(rows)
    ]
    assert_agrees(analyze(scaled), analyze(rows)["wald"])


def test_a_singular_fit_is_said_plainly(analyze):
    rows = cohort(operators=1, events=200)
    result = analyze([replace(row, operator=name) for row in rows for name in "abcde"])
    assert result["singular"]
    assert "singular" in result["notices"][0]
    assert result["wald"][-1]["p"] == 1


def test_terms_that_cannot_be_told_apart_get_no_test(analyze):
    rows = [
        replace(r, indicators={**r.indicators, "workload": r.indicators["attention"]})
        for r in cohort()
    ]
    result = analyze(rows)
    assert result["wald"][0] == {"term": "workload", "chisq": None, "df": 0, "p": None}
    assert "rank deficient" in result["notices"][0]
    assert "cannot say" in result["answers"]["1a"]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], [], "at least 2 operators"),
        (cohort(operators=1), [], "at least 2 operators"),
        (cohort(events=2), [], "too few"),
        ([replace(row, score=0.5) for row in cohort()], [], "fit failed"),
        (cohort(), ["--indicators", "gsr"], "gsr_us"),
        (cohort(), ["--outcome", "duration"], "did you mean duration_s"),
        (cohort(), ["--outcome", "duration_s"], "no variation"),
        ([replace(cohort()[0], score=0), *cohort()[1:]], ["--log"], "0 or less in 1 rows"),
        (cohort(), ["--formula", "score ~ workload", "--log"], "its own outcome"),
        (cohort(), ["--formula", "task_type ~ workload"], "not a number"),
        (cohort(), ["--formula", "score ~ log(task_type)"], "holds text"),
        (cohort(), ["--formula", "score ~ factor(gsr_us):factor(heart_rate_bpm)"], "too many"),
    ],
)
def test_what_cannot_be_fitted_gets_a_message(analyze, rows, options, cause):
    status, error = analyze(rows, *options)
    assert status == 2
    assert cause in error


def test_another_outcome_changes_the_answers_and_not_the_papers_model(analyze):
    rng = np.random.default_rng(0)
    rows = [
        replace(row, duration_s=rng.lognormal(3 + 0.2 * row.indicators["workload"], 0.1))
        for row in cohort(events=30)
    ]
    logged = analyze(rows, "--outcome", "duration_s", "--log")
    assert logged["effects"][0]["low"] < 0.2 < logged["effects"][0]["high"] < 0.23
    means = [mean["mean"] for mean in logged["means"] if mean["variable"] == "workload"]
    assert means == pytest.approx(np.exp([3, 3.2, 3.4]), rel=0.03)
    own = analyze(rows, "--formula", "Score ~ workload + factor(attention)")
    assert [effect["df"] for effect in own["effects"]] == [1, 2]
    assert own["answers"]["1a"].startswith("Yes: factor(attention)")
    assert "no practice term" in own["notices"][-1]
    assert own["wald"] == logged["wald"]


def test_holm_stops_at_the_first_failure():
    tests = [Effect(str(p), 0, 1, 9, p) for p in (0.04, 0.01, 0.03)]
    assert [test.p for test in holm(tests)] == [0.01]
