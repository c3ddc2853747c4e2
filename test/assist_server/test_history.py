"""Past requests, as a stored service holds them."""

from dataclasses import replace

import pytest

from assist_common import records as r
from assist_common.errors import AssistError
from assist_common.packed import Packed
from assist_selector import journal
from assist_selector.views import RosterView
from assist_server import history
from assist_server.history import History
from assist_server.ledger.query import BadFilterError, NotFoundError, Reader
from support.past_requests import fleet_bench
from support.samples import sample
from support.selector_bench import Bench, asking
from support.web_site import serving

ROSTER = r.Roster(rovers=("cart_1", "cart_10"), operators=(r.Member(id="pat", name="Patricia"),))
READER = Reader(ROSTER)


def history_of(folder):
    return History(folder, lambda _, data: Packed(0.0, data))


def test_a_question_shows_its_picture_its_choices_and_its_answer(tmp_path):
    past = history_of(sample("v3_service", tmp_path / "service"))
    (row,) = (row for row in past.closed(READER, {})["requests"] if "Answered" in row["ending"])
    opened = past.request(READER, row["number"], reasons=True)
    question = opened["question"]
    assert row["ending"] == opened["ending"] == "Answered: Wait"
    assert question["text"] and Packed(0.0, question["picture"]).picture.width > 1
    assert len(question["choices"]) > 1
    assert [line.text for line in question["choices"] if line.sign == "✓"] == ["Wait"]
    assert question["text"] in opened["lines"][0].text


def test_a_score_that_the_selector_inferred_is_never_shown(tmp_path):
    lease = {"request_id": "q", "rover": "cart_1", "operator": "pat"}
    outcome = r.Outcome(id=1, decision_id=1, ending="unscored", final=True, **lease)
    stored = journal.Journal(tmp_path / journal.FILE_NAME)
    stored.append(
        asking(r.HelpRequest(id="q", rover="cart_1"), kind="drive"),
        r.Decision(id=1, **lease),
        r.Reply(lease_id=1, answer="finished", **lease),
        replace(outcome, score=0.77, lesson=1, duration_s=12.0),
    )
    stored.close()
    past = history_of(tmp_path)
    (row,) = past.closed(READER, {})["requests"]
    assert row["ending"] == "Handed back after 12 s"
    assert "77" not in str(past.request(READER, row["number"], reasons=True))


def test_each_filter_finds_its_requests_on_every_page(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 2)
    bench = Bench(tmp_path, operators=("pat",), rovers=ROSTER.rovers)
    for number in range(7):
        robot, reason = ROSTER.rovers[number % 2], 'Tür "AND" zu' * (number == 4)
        bench.recover(f"q{number}", rover=robot, task_type=f"task{number}", reason=reason)

    def found(**query):
        page, tasks = {"older": ""}, ""
        while page["older"] != 0:
            page = history_of(tmp_path).closed(READER, {**query, "before": str(page["older"])})
            tasks += "".join(row["title"][-1] for row in page["requests"])
        return tasks

    texts = "", "cart_1", "PATRI cart_10", "lee", 'TÜR "and', "* ( -", "recov"
    every = "6543210"
    assert [found(filter=text) for text in texts] == [every, "6420", "531", "", "4", every, every]
    assert found(robot="cart_10", operator="pat", mode="drive", ending="recovered") == "531"
    assert (found(task="task2"), found(mode="path"), found(ending="expired")) == ("2", "", "")


def test_dates_are_those_of_each_site_and_a_user_gets_no_other_site(tmp_path):
    bench = fleet_bench(tmp_path)
    bench.wait(-60)  # 16:59 on the 15th in Tokyo, and 23:59 on the 14th in Los Angeles.
    for robot in ("cart", "tug"):
        bench.recover(robot, rover=robot, position=(1.0, 1.0))
    past, roster = history_of(tmp_path), RosterView(bench.selector).roster()

    def times(sites=(), **query):
        return [row["when"] for row in past.closed(Reader(roster, sites), query)["requests"]]

    south, north = times()
    assert (south[:16], south[-3:], north) == ("2027-01-14 23:59", "PST", "2027-01-15 16:59:00 JST")
    assert times(since="2027-01-15") == times(site="north") == times(["north"]) == [north]
    assert times(until="2027-01-14") == times(filter="2027-01-14") == [south]
    assert times(["north"], robot="tug") == times(["north"], filter="south") == []
    limited, number = (
        Reader(roster, ["north"]),
        past.closed(Reader(roster), {})["requests"][0]["number"],
    )
    with pytest.raises(NotFoundError, match="no such request"):
        past.request(limited, number, reasons=True)
    with pytest.raises(NotFoundError, match="no such request"):
        past.frame(limited, number, 0)
    told = b"".join(past.csv(limited, {})).decode() + str(past.failures(limited, {}, 0.0)["places"])
    assert "cart" in told and "tug" not in told and "south" not in told
    for query in ({"site": "south"}, {"since": "soon"}, {"until": "2027-13-01"}, {"mode": "fly"}):
        with pytest.raises(BadFilterError):
            past.closed(limited, query)


def test_a_history_that_is_not_yet_read_says_so_and_gives_no_short_download(tmp_path, monkeypatch):
    fleet_bench(tmp_path).recover("q", rover="cart")
    monkeypatch.setattr(history, "CATCH_UP_S", 0.0)
    past = history_of(tmp_path)
    assert "still being read" in past.closed(READER, {})["notice"] and past.totals() is None
    with pytest.raises(AssistError, match="Try again later"):
        next(past.csv(READER, {}))


def test_the_picture_comes_from_the_server_as_the_pages_policy_demands(tmp_path, monkeypatch):
    past = history_of(sample("v3_service", tmp_path / "service"))
    monkeypatch.setattr(history, "History", lambda *_: past)
    with serving(tmp_path) as site:
        site.login("sam")
        rows = site.json("/api/history?filter=cart")["requests"]
        (number,) = (row["number"] for row in rows if "Answered" in row["ending"])
        address = site.json(f"/api/history/{number}")["question"]["picture"]
        assert site.call("GET", f"/{address}").content_type == "image/jpeg"
