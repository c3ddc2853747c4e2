"""The map, the timeline and the learning curves of a run."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from assist_common.records import HelpRequest
from assist_common.states import Mode
from assist_data.report.figures import BESIDE, colour, line_style, plain, point_style
from assist_data.report.page import Page
from assist_server.ledger.failures import Group
from assist_server.runs.report.ground import SitePicture, Track
from assist_server.runs.report.times import Offer, Times, Use

MAX_SERIES = 8
MAX_LANES = 12  # Of robots, and again of operators.
MAX_POINTS = 20_000
MAX_CURVE_POINTS = 300
MAX_NUMBERED = 10
_RANK: dict[str, Any] = {
    "textcoords": "offset points",
    "ha": "center",
    "bbox": {"boxstyle": "circle", "facecolor": "white"},
    "arrowprops": {"arrowstyle": "-"},
}
JUMP_MPS = 4.0  # A study places the rover at each trial's start.
_BARS: dict[Use, tuple[float, dict[str, Any]]] = {  # With their heights.
    Use.AUTONOMOUS: (0.2, {"facecolor": colour(2)}),
    Use.WAITING: (0.45, {"facecolor": colour(4)}),
    Use.DRIVEN: (0.8, {"facecolor": colour(0)}),
    Use.PAUSED: (0.45, {"facecolor": colour(5)}),
    Use.STOPPED: (0.8, {"facecolor": colour(1), "edgecolor": "white", "hatch": "xxx"}),
    Use.SILENT: (0.8, {"facecolor": colour(3), "edgecolor": "white", "hatch": "///"}),
    Use.UNSERVED: (0.8, {"facecolor": colour(6)}),
    Use.UNRECORDED: (0.45, {"facecolor": "#dde1e6"}),
}


def draw_map(
    page: Page,
    site: SitePicture | None,
    tracks: Mapping[str, Track],
    failures: list[HelpRequest],
    places: Mapping[int, Group],
    name: str,
) -> None:
    """`places` are by their rank, and `name` is the site's id."""
    caption = "Where each robot went, and where it asked for help."
    caption += " The numbers rank the places by what they cost." if places else ""
    with page.figure(caption, height_in=6) as (axes,):
        for rank, place in [*places.items()][:MAX_NUMBERED]:
            axes.annotate(str(rank), (place.x_m, place.y_m), (14, 14), zorder=5, **_RANK)
        for index, (rover, track) in enumerate(list(tracks.items())[:MAX_LANES]):
            kept = slice(None, None, 1 + len(track.x_m) // MAX_POINTS)
            x_m, y_m = _broken_at_jumps(track)[kept], track.y_m[kept]
            axes.plot(x_m, y_m, color="white", linewidth=3.2, alpha=0.8)
            axes.plot(x_m, y_m, label=plain(rover), **line_style(index))
            driven = np.isin(track.modes[kept], [Mode.OPERATOR.value, Mode.PATH.value])
            driven_x_m = np.where(driven, x_m, np.nan)
            label = None if index else "driven by an operator"
            axes.plot(driven_x_m, y_m, color="black", linewidth=3.2, label=label, zorder=3)
        for index, task_type in enumerate(_commonest([f.task_type for f in failures], MAX_SERIES)):
            x_m, y_m = np.array([f.position[:2] for f in failures if f.task_type == task_type]).T
            # Failures of several types share a work site, so each marker fits inside the last.
            size = max(14 - 4 * index, 5) if len(failures) <= MAX_CURVE_POINTS else 5
            style = {**point_style(index + 1), "markersize": size, "markeredgecolor": "white"}
            axes.plot(x_m, y_m, label=f"{plain(task_type)}: {len(x_m)} failed", zorder=4, **style)
        axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal", title=plain(name))
        if site:
            _draw_site(axes, site)
        else:
            axes.set(adjustable="datalim")
        axes.legend(**BESIDE)


def draw_timeline(page: Page, times: Times) -> None:
    asked = sorted(_commonest([offer.decision.operator for offer in times.offers], MAX_LANES))
    least_autonomous = sorted(times.uses, key=lambda rover: times.seconds(Use.AUTONOMOUS, rover))
    lanes = [(rover, times.uses[rover]) for rover in sorted(least_autonomous[:MAX_LANES])]
    for operator in asked:
        own = [offer for offer in times.offers if offer.decision.operator == operator]
        offered = [(offer.start_s, offer.taken_s) for offer in own]
        driven = [(offer.taken_s, offer.taken_s + offer.busy_s) for offer in own]
        lanes.append((operator, {Use.WAITING: offered, Use.DRIVEN: driven}))
    caption = (
        f"Above, the robots: at most {MAX_LANES}, those least autonomous. Below, the operators: at "
        f"most {MAX_LANES}, those asked most. On their lanes, waiting means that an offer is open."
    )
    with page.figure(caption, height_in=max(1.3 + 0.34 * len(lanes), 2.2)) as (axes,):
        for lane, (_, uses) in enumerate(lanes):
            for use, spans in uses.items():
                bars = [((start - times.start_s) / 60, (end - start) / 60) for start, end in spans]
                height, style = _BARS[use]
                axes.broken_barh(bars, (lane - height / 2, height), linewidth=0, **style)
        axes.set_yticks(range(len(lanes)), [plain(name) for name, _ in lanes])
        axes.set(xlabel="mission time (minutes)", ylim=(len(lanes) - 0.4, -0.6))
        axes.grid(False, axis="y")
        drawn = [use for use in Use if any(uses.get(use) for _, uses in lanes)]
        keys = [Patch(label=use.value.lower(), linewidth=0, **_BARS[use][1]) for use in drawn]
        axes.legend(handles=keys, **BESIDE)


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
        panels[0].legend(**BESIDE)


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
