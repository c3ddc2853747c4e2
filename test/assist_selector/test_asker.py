"""An Ask against the real selector, with its news in any order and some of it lost."""

import random

import pytest

from assist_common.records import HelpRequest, Refusal, Reply, Score
from assist_selector.client.asker import Asker
from assist_selector.client.requester import Requester
from support.selector_bench import Bench, asking

REQUEST = HelpRequest(id="q", rover="r1", task_type="path", reason="is this path clear?")
QUESTION = asking(REQUEST, kind="choice", choices=("clear", "blocked"))


def asker_on(bench, ask=QUESTION):
    def send(record):
        hear = (
            bench.selector.hear_score if isinstance(record, Score) else bench.selector.hear_request
        )
        hear(record)
        bench.wait(0)

    return Asker(ask, send)


def respond(bench, kind, **fields):
    offer = bench.decisions[-1]
    response = Reply(operator=offer.operator, lease_id=offer.id, answer=kind, **fields)
    bench.selector.hear_reply(response)
    bench.wait(0)


def deliver(bench, asker, rng, loss):
    news, bench.heard[:] = list(bench.heard), []
    rng.shuffle(news)
    for each in news:
        if rng.random() >= loss and each not in bench.decisions:
            asker.hear(each)
    asker.hear_board(bench.board)
    asker.repeat()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["answered", "on_site"])
def test_the_robot_is_told_what_the_operator_said(tmp_path, kind, seed):
    bench, rng = Bench(tmp_path), random.Random(seed)
    asker = asker_on(bench)
    respond(bench, "passed", note="not my aisle")
    respond(bench, kind, choice="blocked", note="a pallet")
    deliver(bench, asker, rng, loss=0.5)
    deliver(bench, asker, rng, loss=0.5)
    deliver(bench, asker, rng, loss=0)
    choice = "blocked" if kind == "answered" else ""
    result = asker.result
    assert (result.ending, result.choice, result.note) == (kind, choice, "a pallet")
    assert result.lease_id == 2


def test_a_withdrawal_ends_it(tmp_path):
    bench = Bench(tmp_path)
    asker = asker_on(bench)
    asker.withdraw()
    deliver(bench, asker, random.Random(0), loss=0)
    assert (asker.result.ending, bench.board.tickets) == ("withdrawn", ())


def test_a_request_that_was_scored_with_no_response_ends_too(tmp_path):
    bench = Bench(tmp_path)
    asker = asker_on(bench, asking(REQUEST, kind="drive"))
    bench.reply("accept")
    bench.score()
    for _ in range(8):
        deliver(bench, asker, random.Random(0), loss=0)
    assert asker.result.ending == "recovered"


def test_only_its_own_refusal_ends_it():
    asker = Asker(QUESTION, lambda _: None)
    asker.hear(Refusal(request_id="q", rover="r2", reason="another's"))
    assert asker.result is None
    asker.hear(Refusal(request_id="q", rover="r1", reason="too long"))
    assert (asker.result.ending, asker.result.note) == ("refused", "too long")


def test_a_help_client_does_not_take_up_a_question(tmp_path):
    bench = Bench(tmp_path)
    asker_on(bench)
    client = Requester("r1", send=print, judge=print, on_end=print)
    client.hear_board(bench.board, bench.now_s)
    assert bench.board.tickets and client.request is None
