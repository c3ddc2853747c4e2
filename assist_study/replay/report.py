"""A replay as lines for the terminal, and as a page."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple

from assist_common.records import Decision
from assist_data.report.figures import BESIDE, GREY, plain, point_style
from assist_data.report.page import Page
from assist_selector.by_mode import costs_by_mode
from assist_server.runs.log import RunLog
from assist_study.replay.estimators import CONFIDENCE, Estimate
from assist_study.replay.history import FORCED, run_info
from assist_study.replay.reproduce import Reproduction
from assist_study.replay.what_if import PolicyEstimate, SuggestedRun, WhatIf

MAX_SHOWN = 5
MAX_LANES = 16
MAX_ROWS = 2000
_LONG_SHOT = 0.05
_VERDICTS = {
    "better": "would have done better",
    "worse": "would have done worse",
    "unclear": "cannot be told from the recorded policy",
}
_KINDS = _CHOSEN, _RARE, _FORCED, _DIFFERS = "chosen", "a long shot", "forced", "now differs"


def reproduction_lines(log: RunLog, again: Reproduction) -> list[str]:
    lines = [
        *log.notes,
        f"Reproduced {again.reproduced} of {again.decisions} decisions of policy "
        f"{run_info(log).policy} from {log.source}.",
    ]
    if again.not_recomputed:
        lines.append(
            f"{again.not_recomputed} cannot be recomputed: "
            f"{again.not_recomputed_because}. The report (--out) shows them as they were logged, "
            "and estimates of other policies use what the log still holds of them."
        )
    if again.fault:
        lines.append(f"In this replay, {again.fault}.")
    if again.forced:
        lines.append(
            f"The policy did not choose in {again.forced}, so only estimates were checked."
        )
    if again.unchecked:
        lines.append(
            f"{len(again.unchecked)} cannot be checked, the first being {again.unchecked[0]}: the "
            "log lacks an earlier outcome, or a decision that was made together with them."
        )
    lines += [f"Decision {n} now {how}." for n, how in [*again.different.items()][:MAX_SHOWN]]
    if again.different:
        lines.append(
            "Was the run recorded with another version of the policy, or is this a bag from which "
            "a service has erased old physiology?"
        )
    lines += [
        f"Mode {cost.mode}: {cost.offers} offers, {cost.human_s / 60:.1f} min of people's time, "
        f"{cost.downtime_s / 60:.1f} min of robots' downtime."
        for cost in costs_by_mode(log.offers())
    ]
    if log.simulated():
        lines.append(f"Simulated operators: {', '.join(log.simulated())}.")
    return lines


def estimate_lines(others: WhatIf) -> list[str]:
    lines = [
        "",
        f"Mean reward (score per second) over {others.events} choices, with {CONFIDENCE:.0%} "
        "intervals and effective sample size:",
        _row("recorded", others.recorded),
    ]
    for prospect in others.prospects:
        lines += _conclusions(prospect, others.recorded)
        lines += [_row(label, estimate) for label, estimate in _estimates(prospect).items()]
    ranking = others.ranking()
    if ranking is None:
        return [*lines, "No ranking: the log cannot support an unbiased one."]
    lines.append(f"Ranking by the doubly robust estimate: {', '.join(ranking)}.")
    if all(p.verdict == "unclear" for p in others.prospects):
        lines.append("Every gain's interval holds zero, so this order may be chance.")
    return lines


def replay_report(log: RunLog, again: Reproduction, others: WhatIf) -> Page:
    method = (
        "Decisions are made again with the selector's own code. Unbiased estimates weigh the "
        "rewards by the logged probabilities. A model-based estimate lets the other policy run "
        "alone in worlds drawn from a linear model of the log, and is only as good as that model."
    )
    info, decisions = run_info(log), [decision for decision, _ in log.offers()]
    page = Page(
        "Replay",
        info.name,
        simulated=log.simulated(),
        seed=info.seed,
        inputs=[log.source],
        method=method,
    )
    page.heading("Decisions")
    page.bullets(reproduction_lines(log, again))
    if decisions:
        _draw_timeline(page, decisions, again)
        _list_decisions(page, log)
    page.heading("Other policies")
    page.bullets(" ".join(_conclusions(p, others.recorded)) for p in others.prospects)
    if others.events:
        _draw_comparison(page, others)
    rows = [("recorded", "mean", *astuple(others.recorded))] + [
        (prospect.policy, label, *astuple(estimate))
        for prospect in others.prospects
        for label, estimate in _estimates(prospect).items()
    ]
    page.table(["Policy", "Estimate", "Score per second", "From", "To", "Sample size"], rows)
    if remedies := [(p.policy, *astuple(r)) for p in others.prospects for r in p.remedies]:
        header = ["Policy", "Exploration", "Choices", "Hours", "Within (score per second)"]
        page.table(header, remedies, "Runs that would give an unbiased estimate")
    return page


def _conclusions(prospect: PolicyEstimate, recorded: Estimate) -> list[str]:
    name, gain = prospect.policy, prospect.model_gain
    if not prospect.refusal:
        return [f"{name} {_VERDICTS[prospect.verdict]}."]
    lines = [f"{name} cannot be judged without a model: {prospect.refusal}."]
    if recorded.value and not math.isnan(gain.value):
        value, low, high = (x / recorded.value for x in astuple(gain)[:3])
        lines.append(
            f"By a model of the log, {name} {_VERDICTS[prospect.model_verdict]}: "
            f"{value:+.0%} reward ({low:+.0%} to {high:+.0%})."
        )
    if prospect.remedies:
        runs = ", or ".join(map(_remedy, prospect.remedies))
        within = prospect.remedies[0].within / recorded.value
        lines.append(f"To settle it within {within:.0%}, record with {runs}.")
    return lines


def _remedy(remedy: SuggestedRun) -> str:
    pace = f" ({remedy.hours:.1f} h at this pace)" if remedy.hours else ""
    return f"exploration {remedy.exploration:g} for {remedy.choices} choices{pace}"


def _estimates(prospect: PolicyEstimate) -> dict[str, Estimate]:
    """Those that the log supports."""
    modelled = {"model-based": prospect.model_based, "model-based gain": prospect.model_gain}
    unbiased = {
        "replay": prospect.replay,
        "self-normalised IPS": prospect.snips,
        "doubly robust": prospect.doubly_robust,
        "gain over recorded": prospect.gain,
    }
    return modelled if prospect.refusal else unbiased | modelled


def _row(label: str, estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return f"  {label:20} no estimate"
    interval = "" if math.isnan(estimate.low) else f"{estimate.low:.4f} to {estimate.high:.4f}"
    return f"  {label:20} {estimate.value:8.4f}  {interval:>20}  n = {estimate.effective_n:.1f}"


def _chance(decision: Decision) -> float:
    return next(c.probability for c in decision.candidates if c.operator == decision.operator)


def _kind(decision: Decision, again: Reproduction) -> str:
    if decision.id in again.different:
        return _DIFFERS
    if decision.method in FORCED:
        return _FORCED
    return _RARE if _chance(decision) < _LONG_SHOT else _CHOSEN


def _draw_timeline(page: Page, decisions: Sequence[Decision], again: Reproduction) -> None:
    lanes = sorted(n for n, _ in Counter(d.operator for d in decisions).most_common(MAX_LANES))
    kinds: dict[str, list[tuple[float, int]]] = {kind: [] for kind in _KINDS}
    for decision in decisions:
        if decision.operator in lanes:
            minutes = (decision.stamp_s - decisions[0].stamp_s) / 60
            kinds[_kind(decision, again)].append((minutes, lanes.index(decision.operator)))
    caption = (
        f"Who was asked when; at most {MAX_LANES} operators. A long shot had a chance under "
        f"{_LONG_SHOT:.0%}."
    )
    with page.figure(caption, height_in=1.3 + 0.34 * len(lanes)) as (axes,):
        for index, (label, points) in enumerate(kinds.items()):
            if points:
                axes.plot(*zip(*points, strict=True), label=label, **point_style(index))
        axes.set_yticks(range(len(lanes)), [plain(name) for name in lanes])
        axes.set(xlabel="minutes since the first decision", ylim=(len(lanes) - 0.4, -0.6))
        axes.legend(**BESIDE)


def _list_decisions(page: Page, log: RunLog) -> None:
    header = ["Id", "Task type", "Operator", "Mode", "Chance", "Ending", "Reward", "Why"]
    rows = [
        (d.id, d.task_type, d.operator, d.mode, _chance(d), o and o.ending, o and o.reward, d.why)
        for d, o in log.offers()[-MAX_ROWS:]
    ]
    page.table(header, rows, f"The last {len(rows)} decisions", folded=True)


def _draw_comparison(page: Page, others: WhatIf) -> None:
    prospects = others.prospects
    series = {
        "model-based": [p.model_gain for p in prospects],
        "unbiased (doubly robust)": [Estimate() if p.refusal else p.gain for p in prospects],
    }
    caption = f"Each policy's reward less the recorded policy's, with {CONFIDENCE:.0%} intervals."
    with page.figure(caption, height_in=1.3 + 0.5 * len(prospects)) as (axes,):
        axes.axvline(0, color=GREY, linewidth=0.8)
        for index, (label, gains) in enumerate(series.items()):
            values, lows, highs, _ = zip(*map(astuple, gains), strict=True)
            if not all(map(math.isnan, values)):
                lanes, style = [i + 0.2 * index for i in range(len(gains))], point_style(index)
                axes.plot(values, lanes, label=label, **style)
                axes.hlines(lanes, lows, highs, color=style["color"])
        axes.set_yticks(range(len(prospects)), [plain(p.policy) for p in prospects])
        axes.set(xlabel="gain in score per second", ylim=(len(prospects) - 0.4, -0.6))
        if axes.get_legend_handles_labels()[0]:
            axes.legend(**BESIDE)
