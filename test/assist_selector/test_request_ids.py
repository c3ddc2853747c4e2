"""Each robot chooses its request ids for itself, so two may use the same one at any time."""

import pytest

from assist_common.errors import RefusedError
from assist_common.records import Instruction, Score
from assist_common.request_key import RequestKey
from assist_server.ledger.reading import read_requests
from assist_server.runs.log import read_run
from support.samples import sample
from support.selector_bench import Bench

ROVERS = ("r1", "r2")
PICTURES = {rover: b"\xff\xd8\xff" + rover.encode() for rover in ROVERS}


def both_ask(folder):
    bench = Bench(folder, rovers=ROVERS)
    for rover in ROVERS:
        bench.ask("q1", rover, choices=("left", "right"), picture=PICTURES[rover])
    return bench


def withdraw(bench, rover):
    bench.selector.hear_score(Score(request_id="q1", rover=rover, withdrawn=True))


def pictures(bench):
    return [bench.selector.journal.picture(RequestKey(rover, "q1")) for rover in ROVERS]


def test_each_is_offered_ended_and_retold_by_itself(tmp_path):
    bench = both_ask(tmp_path)
    assert [(each.rover, each.request_id) for each in bench.decisions] == [
        ("r1", "q1"),
        ("r2", "q1"),
    ]
    assert pictures(bench) == [*PICTURES.values()]
    withdraw(bench, "r1")
    bench.restart()
    assert [each.request.rover for each in bench.board.tickets] == ["r2"]
    assert pictures(bench) == [b"", PICTURES["r2"]]
    withdraw(bench, "r2")
    for rover in ROVERS:
        bench.heard.clear()
        bench.ask("q1", rover)
        assert [each.rover for each in bench.heard] == [rover]
    assert [*read_run(tmp_path).requests] == [("r1", "q1"), ("r2", "q1")]
    with read_requests(tmp_path) as found:
        rows = [(row.robot, row.offers, row.ending) for row in found.requests]
    assert rows == [(rover, 1, "withdrawn") for rover in ROVERS]


def test_an_id_that_another_robot_has_closed_is_free(tmp_path):
    bench = Bench(tmp_path, rovers=("r1", "q1"))
    bench.ask("q1", "r1")
    withdraw(bench, "r1")
    bench.ask("q1", "q1")
    assert [each.request.rover for each in bench.board.tickets] == ["q1"]


def test_reassigning_needs_the_robot_where_the_id_does_not_tell(tmp_path):
    bench = Bench(tmp_path, rovers=ROVERS, operators=("a", "b", "c"))
    for rover in ROVERS:
        bench.ask("q1", rover)
    (free,) = {"a", "b", "c"} - {each.operator for each in bench.decisions}
    order = {"action": "reassign", "request_id": "q1", "operator": free}
    with pytest.raises(RefusedError, match="several robots"):
        bench.selector.hear_instruction(Instruction(**order))
    bench.selector.hear_instruction(Instruction(**order, rover="r2"))
    assert (bench.decisions[-1].rover, bench.decisions[-1].operator) == ("r2", free)


def test_a_stored_journal_of_version_4_keeps_them_apart(tmp_path):
    """`both_ask` wrote it."""
    bench = Bench(sample("journal_4", tmp_path / "run"), rovers=ROVERS)
    assert [each.request.rover for each in bench.board.tickets] == [*ROVERS]
    assert pictures(bench) == [*PICTURES.values()]


def test_an_open_questions_picture_outlives_the_upgrade_from_version_3(tmp_path):
    bench = Bench(sample("journal_3", tmp_path / "run"), rovers=ROVERS)
    assert pictures(bench) == [PICTURES["r1"], b""]
