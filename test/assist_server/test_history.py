"""Past requests, as a stored service holds them."""

from dataclasses import replace

import pytest

from assist_common import records as r
from assist_common.packed import Packed
from assist_selector import journal
from assist_server import history
from assist_server.history import History
from support.samples import sample
from support.selector_bench import Bench, asking
from support.web_site import serving

ROSTER = r.Roster(rovers=("cart_1", "cart_10"))


def history_of(folder):
    return History(folder, lambda _, data: Packed(0.0, data))


def test_a_question_shows_its_picture_its_choices_and_its_answer(tmp_path):
    past = history_of(sample("v3_service", tmp_path / "service"))
    (row,) = (row for row in past.closed(ROSTER)["requests"] if "Answered" in row["ending"])
    opened = past.request(ROSTER, row["number"], reasons=True)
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
        r.Reply(lease_id=1, answer="finished", **lease),
        replace(outcome, score=0.77, lesson=1, duration_s=12.0),
    )
    stored.close()
    past = history_of(tmp_path)
    (row,) = past.closed(ROSTER)["requests"]
    assert row["ending"] == "Handed back after 12 s"
    assert "77" not in str(past.request(ROSTER, row["number"], reasons=True))


@pytest.mark.parametrize("searched", [2, 100])
def test_the_filter_finds_a_robot_or_a_person_on_every_page(tmp_path, monkeypatch, searched):
    monkeypatch.setattr(history, "PAGE", 2)
    monkeypatch.setattr(history, "MAX_SEARCHED", searched)
    bench = Bench(tmp_path, operators=("pat",), rovers=ROSTER.rovers)
    for number in range(7):
        bench.recover(f"q{number}", rover=ROSTER.rovers[number % 2], task_type=f"task{number}")

    def found(text):
        page, tasks = {"older": history.LAST}, ""
        while page["older"]:
            page = history_of(tmp_path).closed(ROSTER, page["older"], text)
            tasks += "".join(row["title"][-1] for row in page["requests"])
        return tasks

    assert [*map(found, ("", "cart_1", "PAT cart_10", "lee"))] == ["6543210", "6420", "531", ""]


def test_the_picture_comes_from_the_server_as_the_pages_policy_demands(tmp_path, monkeypatch):
    past = history_of(sample("v3_service", tmp_path / "service"))
    monkeypatch.setattr(history, "History", lambda *_: past)
    with serving(tmp_path) as site:
        site.login("sam")
        rows = site.json("/api/history?filter=cart")["requests"]
        (number,) = (row["number"] for row in rows if "Answered" in row["ending"])
        address = site.json(f"/api/history/{number}")["question"]["picture"]
        assert site.call("GET", f"/{address}").content_type == "image/jpeg"
