"""The map, the timeline and the learning curves of a run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from assist_common.records import HelpRequest
from assist_data.report.figures import colour, line_style, plain, point_style
from assist_data.report.page import Page
from assist_study.runs.report.ground import SitePicture, Track
from assist_study.runs.report.times import Offer, Times

MAX_SERIES = 8
MAX_LANES = 12  # Of rovers, and again of operators.
MAX_POINTS = 20_000
MAX_CURVE_POINTS = 300
JUMP_MPS = 4.0  # A study places the rover at each trial's start.
_BESIDE = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}


def draw_map(
    page: Page, site: SitePicture | None, tracks: Mapping[str, Track], failures: list[HelpRequest]
) -> None:
    with page.figure("Where each rover went, and where it asked for help.", height_in=6) as (axes,):
        for index, (rover, track) in enumerate(list(tracks.items())[:MAX_LANES]):
            kept = slice(None, None, 1 + len(track.x_m) // MAX_POINTS)
            x_m, y_m = _broken_at_jumps(track)[kept], track.y_m[kept]
            axes.plot(x_m, y_m, color="white", linewidth=3.2, alpha=0.8)
            axes.plot(x_m, y_m, label=plain(rover), **line_style(index))
            driven_x_m = np.where(track.driven[kept], x_m, np.nan)
            label = None if index else "driven by an operator"
            axes.plot(driven_x_m, y_m, color="black", linewidth=3.2, label=label, zorder=3)
        for index, task_type in enumerate(_commonest([f.task_type for f in failures], MAX_SERIES)):
            x_m, y_m = np.array([f.position[:2] for f in failures if f.task_type == task_type]).T
            # Failures of several types share a work site, so each marker fits inside the last.
            size = max(14 - 4 * index, 5) if len(failures) <= MAX_CURVE_POINTS else 5
            style = {**point_style(index + 1), "markersize": size, "markeredgecolor": "white"}
            axes.plot(x_m, y_m, label=f"{plain(task_type)}: {len(x_m)} failed", zorder=4, **style)
        axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
        if site:
            _draw_site(axes, site)
        else:
            axes.set(adjustable="datalim")
        axes.legend(**_BESIDE)


def draw_timeline(page: Page, times: Times) -> None:
    asked = _commonest([offer.decision.operator for offer in times.offers], MAX_LANES)
    rovers = times.rovers[:MAX_LANES]
    lanes = [*rovers, *sorted(asked)]
    styles: dict[str, dict[str, Any]] = {
        "autonomous": {"facecolor": "#dde1e6"},
        "waiting, or an offer is open": {"facecolor": colour(4)},
        "operator in control": {"facecolor": colour(0)},
    }
    caption = f"Rovers above, operators below; at most {MAX_LANES} of each."
    with page.figure(caption, height_in=1.3 + 0.34 * len(lanes)) as (axes,):
        for lane, name in enumerate(lanes):
            is_rover = lane < len(rovers)
            key = "rover" if is_rover else "operator"
            own = [offer for offer in times.offers if getattr(offer.decision, key) == name]
            layers = (
                [(times.start_s, times.end_s)] if is_rover else [],
                times.open_s.get(name, []) if is_rover else [(o.start_s, o.end_s) for o in own],
                [(offer.taken_s, offer.end_s) for offer in own],
            )
            for spans, style, height in zip(layers, styles.values(), (0.2, 0.45, 0.8), strict=True):
                bars = [((start - times.start_s) / 60, (end - start) / 60) for start, end in spans]
                axes.broken_barh(bars, (lane - height / 2, height), linewidth=0, **style)
        axes.set_yticks(range(len(lanes)), [plain(name) for name in lanes])
        axes.set(xlabel="mission time (minutes)", ylim=(len(lanes) - 0.4, -0.6))
        axes.grid(False, axis="y")
        axes.legend(handles=[Patch(label=label, **s) for label, s in styles.items()], **_BESIDE)


def draw_learning(page: Page, offers: Sequence[Offer]) -> None:
    by_type = defaultdict(list)
    for offer in offers:
        by_type[offer.decision.task_type].append(offer)
    task_types = sorted(_commonest([offer.decision.task_type for offer in offers], 6))
    asked = [offer.decision.operator for offer in offers]
    seen = [c.operator for offer in offers[:100] for c in offer.decision.candidates]
    operators = sorted([*dict.fromkeys(_commonest(asked, MAX_SERIES) + seen)][:MAX_SERIES])
    caption = (
        "Lines: the productivity that the policy expected of each operator at each offer, with one "
        "standard deviation. It also moves with the difficulty and the operator's state. Points: "
        f"the reward that followed. At most {MAX_SERIES} operators, those asked most."
    )
    with page.figure(caption, len(task_types), height_in=0.5 + 2.2 * len(task_types)) as panels:
        for axes, task_type in zip(panels, task_types, strict=True):
            for index, operator in enumerate(operators):
                _draw_operator(axes, by_type[task_type], operator, index)
            axes.set(title=plain(task_type), ylabel="score per second")
            axes.set_xlim(0.5, len(by_type[task_type]) + 0.5)
            axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panels[-1].set_xlabel("offer of this task type")
        panels[0].legend(**_BESIDE)


def _draw_operator(axes: Any, offers: Sequence[Offer], operator: str, index: int) -> None:
    numbered = list(enumerate(offers, 1))[:: 1 + len(offers) // MAX_CURVE_POINTS]
    views = [
        (number, c.estimate, c.uncertainty)
        for number, offer in numbered
        for c in offer.decision.candidates
        if c.operator == operator
    ]
    number, estimate, spread = np.array(views).reshape(-1, 3).T
    axes.plot(number, estimate, **line_style(index))
    axes.fill_between(
        number, estimate - spread, estimate + spread, color=colour(index), alpha=0.1, linewidth=0
    )
    rewards = [
        (number, offer.outcome.reward)
        for number, offer in numbered
        if offer.outcome and offer.outcome.lesson and offer.outcome.operator == operator
    ]
    axes.plot(*np.array(rewards).reshape(-1, 2).T, **point_style(index))
    axes.plot([], [], label=plain(operator), **{**point_style(index), **line_style(index)})


def _broken_at_jumps(track: Track) -> Any:
    """x, with NaN where the rover arrived without driving."""
    steps_m = np.hypot(np.diff(track.x_m), np.diff(track.y_m))
    return np.where([False, *(steps_m > JUMP_MPS * np.diff(track.time_s))], np.nan, track.x_m)


def _draw_site(axes: Any, site: SitePicture) -> None:
    """The picture, cropped to what was drawn with a margin."""
    half_m = site.size_m / 2
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    reach_m = min(max(right - left, top - bottom) / 2 + 0.05 * site.size_m, half_m)
    axes.imshow(site.pixels, extent=(-half_m, half_m, -half_m, half_m))
    x_m, y_m = np.clip([(left + right) / 2, (bottom + top) / 2], reach_m - half_m, half_m - reach_m)
    axes.set(xlim=(x_m - reach_m, x_m + reach_m), ylim=(y_m - reach_m, y_m + reach_m))
    axes.grid(False)


def _commonest(names: Sequence[str], count: int) -> list[str]:
    return [name for name, _ in Counter(names).most_common(count)]
