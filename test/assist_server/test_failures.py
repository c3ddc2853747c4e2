"""Where and why robots fail."""

import csv
import math
import random

import pytest

from assist_bringup.cli import main
from assist_common.sensors import Backdrop
from assist_server.ledger.failures import MOST, rank_failures
from assist_server.ledger.request import Request
from assist_server.period import Period
from support.past_requests import SITES, fleet_bench
from support.selector_bench import Bench

SPAN = Period(0.0, 100.0)


def ranked(*rows):
    made = [Request(n, f"q{n}", "cart", "dock", 0.0, closed=1) for n in range(len(rows))]
    return rank_failures([row._replace(**each) for row, each in zip(made, rows, strict=True)], SPAN)


def test_places_are_ranked_by_cost_and_never_join_two_sites():
    often = [
        {"x_m": x_m, "y_m": 0.0, "downtime_s": 5.0, "human_s": 1.0} for x_m in (-0.6, 0.6, 1.5)
    ]
    once = {"x_m": 20.0, "y_m": 0.0, "downtime_s": 10.0, "human_s": 10.0}
    found = ranked(*often, once, often[0] | {"site": "south"}, {"downtime_s": 6.0})
    assert [(p.site, p.x_m, p.requests, p.share) for p in found.places] == [
        ("", 20.0, 1, 0.4),
        ("", 0.5, 3, 0.36),
        ("south", -0.6, 1, 0.12),
    ]
    assert (found.unplaced, [row.id for row in found.places[1].latest]) == (1, ["q2", "q1", "q0"])


def test_reasons_that_differ_only_in_their_numbers_are_one_cause():
    reasons = [{"reason": f"Stuck for {n} s", "downtime_s": 1.0} for n in ("8", "12.5")]
    found = ranked(*reasons, {"failure": "no_progress", "reason": "x"}, {"opened_by": "sam"})
    assert [cause.causes for cause in found.causes] == [
        [("Dock: Stuck for N s", 2)],
        [("Dock: no progress", 1)],
        [("Control taken by a person", 1)],
    ]


@pytest.mark.parametrize(
    ("early", "late", "trend"), [(2, 20, "rising"), (20, 2, "falling"), (8, 12, "steady")]
)
def test_a_trend_is_named_only_when_chance_would_hardly_give_it(early, late, trend):
    whole = ranked(*[{"asked_s": 0.0}] * early, *[{"asked_s": 100.0}] * late).whole
    assert (whole.trend, whole.counts) == (trend, [early, *[0] * 8, late])


def test_no_request_counts_at_two_places():
    rng = random.Random(1)
    rows = [
        {"x_m": rng.uniform(0, 9), "y_m": rng.uniform(0, 9), "human_s": 1.0} for _ in range(300)
    ]
    places = ranked(*rows).places
    assert len(places) < MOST and sum(place.requests for place in places) == 300
    assert math.isclose(sum(place.share for place in places), 1.0)


def test_the_report_ranks_the_places_and_gives_times_in_each_sites_zone(tmp_path):
    bench = fleet_bench(tmp_path)
    bench.recover("a", seconds=6.0, rover="cart", position=(1.0, 2.0), reason="<b>Stuck")
    bench.recover("b", seconds=30.0, rover="tug", position=(1.0, 2.0))
    assert main(["report", str(tmp_path)]) == 0
    files = (tmp_path / "report_files").glob("*.csv")
    rows = [row for file in files for row in csv.DictReader(file.read_text().splitlines())]
    places = [(r["Site"], r["Downtime (min)"], r["Main cause"]) for r in rows if "Place" in r]
    assert places == [("south", "0.5", "Navigation"), ("north", "0.1", "Navigation: <b>Stuck")]
    times = [row["Time"] for row in rows if "Why" in row]
    assert times == ["2027-01-15 17:00:00+09:00", "2027-01-15 00:00:06-08:00"]


def test_the_page_gets_its_sites_map_from_a_robot_of_that_site(tmp_path, monkeypatch):
    from support.web_site import serving

    robots = [{"id": "r1", "site": "north", "map_topic": "map"}, {"id": "r2", "site": "south"}]
    monkeypatch.setattr(
        "support.web_rig.Bench", lambda *a, **k: Bench(*a, rovers=robots, sites=SITES, **k)
    )
    with serving(tmp_path) as site:
        site.rig.wait(0.2)
        site.login("vic")
        site.door.loop.call_later(0.2, site.overview.hear, Backdrop(b"\x89PNG", 1, 2, 9, 8), "map")
        found = site.json("/api/failures/map?site=north")["map"]
        assert "r1" in site.overview.watched and found["width_m"] == 9
        assert site.call("GET", f"/{found['png']}").bytes == b"\x89PNG"
        assert site.json("/api/failures/map?site=south") == {"map": None}
