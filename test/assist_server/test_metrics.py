"""/metrics by site, robot and task, and the dashboard that draws it."""

import json
import re
from collections import defaultdict

import pytest

from assist_common.records import Roster
from assist_common.resources import resource
from assist_server.accounts.access import TOKEN_FILE
from assist_server.ledger.store import Total
from support.past_requests import SITES
from support.selector_bench import Bench
from support.web_site import serving

parser = pytest.importorskip("prometheus_client.parser")


def samples_of(text):
    return [s for family in parser.text_string_to_metric_families(text) for s in family.samples]


@pytest.fixture
def samples(tmp_path, monkeypatch):
    robots = [{"id": name, "site": "north"} for name in ("r1", "r2")]
    robots.append({"id": "r3", "site": "south"})
    monkeypatch.setattr(
        "support.web_rig.Bench", lambda *a, **k: Bench(*a, rovers=robots, sites=SITES, **k)
    )
    (tmp_path / TOKEN_FILE).write_text("t")
    with serving(tmp_path) as site:
        bench = site.rig.bench
        bench.present = {"pat": True}
        bench.wait(0)
        bench.recover("a", seconds=4.0)
        bench.recover("b", seconds=3.0)
        bench.ask("c", "r3")
        site.rig.wait(0.2)
        return samples_of(site.get("/metrics", "Bearer t")[1])


def test_downtime_and_human_time_are_counted_by_site_robot_and_task(samples):
    def values(name, label):
        return {s.labels[label]: s.value for s in samples if s.name == name}

    for name in ("assist_downtime_seconds_total", "assist_human_seconds_total"):
        assert values(name, "robot") == {"r1": 7.0, "r2": 0.0}
    assert values("assist_closed_requests_total", "task").keys() == {"navigation"}
    assert values("assist_longest_wait_seconds", "site") == {
        "north": 0.0,
        "south": pytest.approx(0.1, abs=0.11),
    }
    assert [s.labels for s in samples if s.name == "assist_requests" and s.value] == [
        {"site": "south", "state": "offered"}
    ]


def test_every_query_of_the_dashboard_names_metrics_and_labels_that_exist(samples):
    labels = defaultdict(set)
    for sample in samples:
        labels[sample.name] |= sample.labels.keys()
    dashboard = json.loads(resource("config", "grafana.json").read_text())
    queries = [
        target["expr"] + target["legendFormat"]
        for panel in dashboard["panels"]
        for target in panel["targets"]
    ]
    queries += [each["query"] for each in dashboard["templating"]["list"][1:]]
    for query in queries:
        used = re.findall(r"(\w+)=~|by \((\w+)\)|{{(\w+)}}|, (\w+)\)$", query)
        names = re.findall(r"assist_\w+", query)
        assert names and set(names) <= labels.keys(), query
        assert all({*map("".join, used)} <= labels[name] for name in names), query


def test_a_robot_cannot_add_series_without_end():
    from assist_server.metrics import MAX_TASKS, counters_text

    totals = [Total("", "cart", f"task{n}", 1, 0.0, 2.0, 1.0) for n in range(100)]
    found = samples_of(counters_text(totals, Roster()).decode())
    counts = [s.value for s in found if s.name == "assist_closed_requests_total"]
    assert (len(counts), sum(counts)) == (MAX_TASKS + 1, 100)
