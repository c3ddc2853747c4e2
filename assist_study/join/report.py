"""The page that shows how recordings were aligned, and how much of the study they cover."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assist_data.report.figures import GREY, colour, plain
from assist_data.report.page import Page
from assist_study.join.alignment import utc
from assist_study.join.fill import Joined


def join_page(
    study: Path, joins: Sequence[Joined], notes: Sequence[str], simulated: Sequence[str]
) -> Page:
    page = Page(
        f"Recordings joined to {study.resolve().name}",
        simulated=simulated,
        inputs=[study, *(each.path for each in joins)],
        method="Each value is what the live bridge computes from the samples before the offer.",
    )
    for note in notes:
        page.notice(note)
    page.heading("Alignment")
    page.table(
        ("Subject", "Recording", "Aligned by", "It began", "Offers placed", "Spread (s)"),
        (
            (
                each.subject,
                each.path.name,
                each.alignment.method,
                each.alignment.start_s and utc(each.alignment.start_s),
                f"{len(each.indicators)} of {each.trials}",
                each.alignment.spread_s,
            )
            for each in joins
        ),
        "Times are those of the study's computer. The spread is how far markers and the bag "
        "disagree. Nothing can check a stated offset.",
    )
    for each in joins:
        _add_coverage(page, each)
    return page


def _add_coverage(page: Page, joined: Joined) -> None:
    names, offers_s = list(joined.coverage), joined.alignment.offers_s
    page.heading(f"{joined.subject}: {joined.path.name}")
    caption = "The band is the recording. A dot is an offer with a value, and a cross one without."
    with page.figure(caption, height_in=1.0 + 0.3 * len(names)) as (axes,):
        _draw(axes, joined, names)
    page.table(
        ("Trial", "Offer at (s)", *names),
        (
            (
                number,
                f"{offers_s[number]:.2f}",
                *(found[n].value if n in found else None for n in names),
            )
            for number, found in joined.indicators.items()
        ),
        "Each trial's values",
        folded=True,
    )


def _draw(axes: Any, joined: Joined, names: list[str]) -> None:
    axes.axvspan(0, joined.duration_s / 60, color=GREY, alpha=0.15, linewidth=0)
    for row, name in enumerate(names):
        for has, mark in ((True, "o"), (False, "x")):
            offers_s = joined.alignment.offers_s.items()
            minutes = [s / 60 for n, s in offers_s if (name in joined.indicators[n]) == has]
            axes.plot(minutes, [row] * len(minutes), mark, color=colour(1 - has))
    labels = [f"{plain(name)}: {joined.coverage[name]} of {joined.trials}" for name in names]
    axes.set_yticks(range(len(names)), labels)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel("Minutes from the start of the recording")
