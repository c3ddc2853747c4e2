"""Power curves as a page, and as lines for the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from pathlib import Path

from matplotlib.ticker import MaxNLocator

from assist_data.report.figures import GREY, line_style, point_style
from assist_data.report.page import Page
from assist_study.analysis.answers import QUESTIONS
from assist_study.planning.assumptions import Assumptions
from assist_study.planning.power import TARGET, Curves


def power_report(
    curves: Curves,
    assumed: Assumptions,
    sources: Mapping[str, str],
    notices: Sequence[str],
    *,
    inputs: Sequence[Path],
    simulations: int,
    seed: int,
) -> Page:
    method = (
        f"For each number of subjects, {simulations} studies are simulated with the study file's "
        "trials, blocks and rates, and given the default analysis of assist analyze."
    )
    page = Page(
        "How many subjects", inputs[0].name, simulated=True, seed=seed, inputs=inputs, method=method
    )
    for notice in notices:
        page.notice(notice)
    page.heading("Power")
    page.bullets(_conclusions(curves))
    caption = "How often the answer is Yes, with the 95% interval that the simulations leave."
    with page.figure(caption) as (axes,):
        axes.axhline(TARGET, color=GREY, linewidth=0.8)
        for index, (key, question) in enumerate(QUESTIONS.items()):
            rows = [astuple(point) for point in curves.points if point.question == key]
            subjects, _, power, low, high = zip(*rows, strict=True)
            style = point_style(index) | line_style(index)
            axes.plot(subjects, power, label=f"{key}. {question}", **style)
            axes.vlines(subjects, low, high, color=style["color"], alpha=0.5)
        axes.set(xlabel="subjects enrolled", ylabel="power", ylim=(0, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
    header = ["Subjects", "Question", "Power", "From", "To"]
    page.table(header, map(astuple, curves.points), "Power")
    page.heading("Assumptions")
    page.table(
        ["Assumption", "Value", "Source"],
        [(name, value, sources.get(name, "default")) for name, value in asdict(assumed).items()],
        "On the scale of log productivity, where -0.1 is about 10% less. dropout and missing are "
        "shares. Where an effect is 0, its power is the rate of a false Yes.",
    )
    return page


def summary_lines(curves: Curves, assumed: Assumptions) -> list[str]:
    powers: dict[int, str] = {}
    for point in curves.points:
        powers[point.subjects] = powers.get(point.subjects, "") + f"{point.power:7.0%}"
    return [
        "Assumed: " + " ".join(f"{name}={value:.2g}" for name, value in asdict(assumed).items()),
        "The share of simulated studies that answer Yes",
        "subjects" + "".join(f"{key:>7}" for key in QUESTIONS),
        *(f"{subjects:8}{line}" for subjects, line in powers.items()),
        *_conclusions(curves),
    ]


def _conclusions(curves: Curves) -> list[str]:
    return [
        f"{key}. {QUESTIONS[key]} "
        + (f"{count} subjects reach" if count else "None of these numbers reaches")
        + f" a power of {TARGET:.0%}."
        for key, count in curves.needed().items()
    ]
