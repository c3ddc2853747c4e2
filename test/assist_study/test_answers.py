from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import linalg, stats

from assist_data.table import Row, Table
from assist_study.analysis.design import PHYSIOLOGY
from assist_study.analysis.findings import cautions, default_formulas, find
from assist_study.analysis.formula import Formula
from assist_study.analysis.robust import Sandwich
from assist_study.analysis.trials import Trials, trials_of
from assist_study.planning.assumptions import Assumptions
from assist_study.planning.subjects import simulate
from assist_study.protocol.model import Study


def found(trials):
    return find(trials, default_formulas(trials, "productivity", PHYSIOLOGY))


def study(seed, subjects=10, **assumed):
    return simulate(Study(trials=60), subjects, Assumptions(**assumed), np.random.default_rng(seed))


def test_practice_and_blocks_are_not_read_as_effects():
    null = {"practice": 1.0, "block_sd": 0.2, "noise_sd": 0.2, "operator_sd": 0, "effect_sd": 0}
    answers = [found(study(seed, **null)).answers for seed in range(40)]
    for question in answers[0]:
        assert sum(each[question].yes for each in answers) <= 5
    naive = [
        Formula(
            "productivity", (("workload",), ("attention",), ("task_type", "factor(difficulty)"))
        )
    ]
    assert sum(find(study(seed, **null), naive).answers["1a"].yes for seed in range(10)) >= 5


def test_real_effects_are_found():
    answers = found(study(0, attention=-0.4, physiology=0.1, operator_sd=0.3)).answers
    assert [answer.yes for answer in answers.values()] == [True] * 3
    assert answers["1a"].text.startswith("Yes: attention, -")
    assert answers["1b"].text.startswith("Yes: within(gsr_us), +")


@pytest.mark.parametrize("seed", range(5))
def test_the_sandwich_is_the_textbook_one(seed):
    """Tipton and Pustejovsky's formulas as written, with a matrix of rows x rows."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(range(7), rng.integers(2, 12, 7)))
    x = np.linalg.qr(rng.lognormal(size=(len(groups), 4)))[0]
    y, contrasts = rng.standard_normal(len(x)), np.eye(4)[:, : 1 + seed % 2]
    rest, df = np.eye(len(x)) - x @ x.T, contrasts.shape[1]
    inside = [groups == group for group in range(7)]
    roots = [linalg.inv(linalg.sqrtm(rest[i][:, i]).real) for i in inside]
    p = np.array([rest[:, i] @ a @ x[i] @ contrasts for i, a in zip(inside, roots, strict=True)])
    dots = np.einsum("gns,hnt->ghst", p, p)
    variance = np.einsum("ghst,ghts", dots, dots) + np.einsum("ghss,ghtt", dots, dots)
    eta, scores, b = df * (df + 1) / variance, y @ p, y @ x @ contrasts
    f = b @ linalg.inv(scores.T @ scores) @ b * (eta - df + 1) / (eta * df)
    test = Sandwich(x, y, groups).test(contrasts)
    assert (test.f, test.df_error) == pytest.approx((f, eta - df + 1))
    assert test.p == pytest.approx(stats.f.sf(f, df, eta - df + 1))


def test_a_balanced_design_gives_the_classical_tests():
    rng = np.random.default_rng(0)
    y = rng.standard_normal((8, 1, 1)) + rng.standard_normal((8, 5, 2))
    y += rng.standard_normal((8, 5, 1))
    who, _, level = np.indices(y.shape).reshape(3, -1)
    trials = Trials(who, {"score": y.ravel(), "x": 10.0 * level, "group": who // 4 * 1.0}, ())
    result = find(trials, [Formula("score", (("x",),))])
    slopes, effect = (y[..., 1] - y[..., 0]).mean(axis=1) / 10, result.effects["x",]
    assert effect.p == pytest.approx(stats.ttest_1samp(slopes, 0).pvalue)
    interval = stats.t.interval(0.95, 7, slopes.mean(), stats.sem(slopes))
    assert (effect.low, effect.high) == pytest.approx(interval)
    first, own = result.fits[0].means()[0], y[..., 0].mean(axis=1)
    interval = stats.t.interval(0.95, 7, own.mean(), stats.sem(own))
    assert (first.low, first.high) == pytest.approx(interval)

    cells = y.mean(axis=2)
    error = np.sum((cells - cells.mean(0) - cells.mean(1)[:, None] + cells.mean()) ** 2) / 28
    between = 5 * cells.mean(axis=1).var(ddof=1)
    who = result.individuals
    assert (who.f, who.df, who.df_error) == pytest.approx((between / error, 7, 28))
    assert who.low < who.sd == pytest.approx(np.sqrt((between - error) / 5))

    (effect,) = find(trials, [Formula("score", (("factor(group)",),))]).effects.values()
    low, high = y.mean(axis=(1, 2)).reshape(2, 4)
    assert effect.estimate == pytest.approx(high.mean() - low.mean())
    assert effect.p == pytest.approx(stats.ttest_ind(low, high).pvalue)


def test_stretches_that_agree_by_luck_do_not_make_operators_differ():
    who, trial = np.indices((4, 20)).reshape(2, -1)
    score = 0.1 * who + (-1.0) ** trial + 0.01 * np.sin(trial * who)
    result = find(Trials(who, {"score": score}, ()), [Formula("score", ())])
    assert result.individuals.p > 0.5


def test_physiology_within_and_between_operators_can_point_opposite_ways():
    trials, rng = study(0, missing=0), np.random.default_rng(1)
    resting, now = rng.normal(70, 8, 10)[trials.groups], rng.normal(0, 3, len(trials.groups))
    productivity = 0.02 * resting - 0.01 * now + rng.normal(0, 0.02, len(now))
    columns = {**trials.columns, "heart_rate_bpm": resting + now, "productivity": productivity}
    effects = found(replace(trials, columns=columns)).effects
    sizes = [effects[f"{way}(heart_rate_bpm)",].estimate for way in ("within", "between")]
    assert sizes == pytest.approx([-0.01, 0.02], rel=0.1)


def test_an_effect_seen_in_one_operator_alone_gets_no_test():
    trials = study(0, workload=-1)
    columns = {**trials.columns, "workload": trials.columns["workload"] * (trials.groups == 0)}
    assert found(replace(trials, columns=columns)).effects["workload",].df == 0


def test_rates_that_are_the_same_for_everybody_give_no_answer():
    trials = study(0)
    assert not list(cautions(trials, found(trials)))
    assert "cannot say" not in found(trials).answers["1a"].text
    trials = replace(trials, columns={**trials.columns, "attention": (trials.trial // 5) % 3.0})
    assert "cannot say: everybody met the same attention" in found(trials).answers["1a"].text


@pytest.mark.parametrize(
    ("details", "trial", "block"),
    [
        ({}, [1, 2, 3, 4], [1, 1, 1, 4]),
        ({"block": "aabb"}, [1, 2, 3, 4], [1, 1, 3, 3]),
        ({"trial": "8765"}, [4, 3, 2, 1], [2, 2, 2, 1]),
        ({"trial": "1212"}, [1, 2, 3, 4], [1, 1, 1, 4]),
    ],
)
def test_order_and_blocks_come_from_the_table_where_it_has_them(details, trial, block):
    rows = [
        Row(str(n), who, "a", 1, 1, 1, {"workload": n // 3}, details=own)
        for n in range(4)
        for who in "xy"
        for own in [{name: cells[n] for name, cells in details.items()}]
    ]
    trials = trials_of(Table(Path(), tuple(rows), ("workload",)))
    assert (trials.trial[1::2].tolist(), trials.block[1::2].tolist()) == (trial, block)
