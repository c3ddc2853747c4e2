"""The selector tells nobody of an entry that a power cut could still take."""

import pytest

from assist_common import topics
from assist_common.records import Board, Decision, HelpRequest, Presence
from support.selector_bench import make_mission


@pytest.mark.parametrize("free", [True, False])
def test_a_request_waits_for_the_disk_once_and_before_any_word_of_it(rig, monkeypatch, free):
    steps, send = [], rig.network.send

    def note_and_send(port, record):
        if isinstance(record, Decision) or (isinstance(record, Board) and record.tickets):
            steps.append("told")
        send(port, record)

    monkeypatch.setattr(rig.network, "send", note_and_send)
    database = rig.start_node(
        "selector", make_mission(["pat"], ["cart"])
    )._selector.journal._database
    rig.publisher(topics.PRESENCE)(Presence(operator="pat", available=free))
    rig.wait(0.51)
    database.set_trace_callback(steps.append)
    rig.publisher(topics.REQUESTS)(HelpRequest(id="q", rover="cart", task_type="docking"))
    rig.wait(0.2)

    synced, commits = True, []
    for step in steps[: steps.index("told")]:
        if step.startswith("PRAGMA synchronous"):
            synced = step.endswith("FULL")
        elif step.startswith(("COMMIT", "PRAGMA user_version =")):
            commits.append(synced)
    assert commits == [False, True]
