import asyncio

import pytest

from assist_common.errors import InputError
from assist_common.records import Board, HelpRequest, Outcome, Roster, Ticket
from teleop_ui.supervisor.overview import Overview
from teleop_ui.web.access import TOKEN_FILE, listen_on

pytest.importorskip("aiohttp")
pytest.importorskip("prometheus_client")


class Site:
    def __init__(self, folder):
        from teleop_ui.web.metrics import Metrics

        self.now_s, self.folder = 0.0, folder
        self.overview = Overview(print, lambda: self.now_s)
        self.metrics = Metrics(self.overview)

    def get(self, path, authorization=""):
        from aiohttp.test_utils import TestClient, TestServer

        from teleop_ui.web.server import make_application

        async def get():
            application = make_application(self.overview, self.metrics, self.folder)
            async with TestClient(TestServer(application, host="127.0.0.1")) as client:
                response = await client.get(path, headers={"Authorization": authorization})
                return response.status, await response.text()

        return asyncio.run(get())


def test_health_needs_the_selector_and_every_process_but_no_robot(tmp_path):
    site = Site(tmp_path)
    assert site.get("/healthz") == (503, "failing\n")
    site.overview.hear(Board())
    site.overview.diagnose("/escalation: cart", 2, "cart has waited")
    site.overview.diagnose("/lab/runner: recorder", 1, "running again")
    assert site.get("/healthz") == (200, "ok\n")
    for name in ("/lab/runner: recorder", "/selector: journal"):
        site.overview.diagnose(name, 2, "down")
        assert site.get("/healthz")[0] == 503
        site.overview.diagnose(name, 0, "")
    site.now_s += 60
    assert site.get("/healthz")[0] == 503


def test_metrics_need_the_token_and_an_absent_or_empty_one_admits_nobody(tmp_path):
    site = Site(tmp_path)
    assert site.get("/metrics", "Bearer ")[0] == 401
    (tmp_path / TOKEN_FILE).write_text("\n")
    assert site.get("/metrics", "Bearer ")[0] == 401
    (tmp_path / TOKEN_FILE).write_text("right\n")
    given = ("", "Bearer wrong", "Basic right", "Bearer ríght", "bearer right")
    assert [site.get("/metrics", text)[0] for text in given] == [401, 401, 401, 401, 200]


def test_metrics_count_each_outcome_once_and_old_gauges_are_left_out(tmp_path):
    site = Site(tmp_path)
    (tmp_path / TOKEN_FILE).write_text("t")
    ticket = Ticket(request=HelpRequest(stamp_s=70.0), state="queued")
    site.overview.hear(Board(stamp_s=100.0, tickets=(ticket,), recoveries=4))
    site.overview.hear(Roster(rovers=("cart",)))
    for number in range(1, 1500):
        site.overview.hear(Outcome(id=number, stamp_s=number, ending="expired"))
        if number % 100 == 99:
            site.metrics.follow(since_s=500)
    assert {
        'assist_outcomes_total{ending="expired"} 1000.0',
        'assist_rovers{mode="unknown"} 1.0',
        "assist_longest_wait_seconds 30.0",
        "assist_recoveries_total 4.0",
    } <= set(site.get("/metrics", "Bearer t")[1].splitlines())
    site.now_s += 60
    text = site.get("/metrics", "Bearer t")[1]
    assert "assist_healthy 0.0" in text and "assist_requests" not in text


@pytest.mark.parametrize("address", ["", "0", "65536", "localhost", "http://a:1", "::1:80", "٨٠"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="expected HOST:PORT"):
        listen_on(address)
