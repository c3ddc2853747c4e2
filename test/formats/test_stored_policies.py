"""Runs of each revision of adaptive: each holds a scripted run of two robots. Change no folder."""

import shutil
from pathlib import Path

import pytest

from assist_selector.policies.adaptive import REVISION
from assist_selector.policies.registry import policy_factory
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from assist_study.replay.what_if import what_if
from support.scripted_runs import scripted_run


def stored_run(tmp_path, revision):
    return shutil.copytree(Path(__file__).with_name(f"adaptive_{revision}"), tmp_path / "run")


def test_todays_revision_makes_the_decisions_that_it_stored(tmp_path):
    """This sample is also that of the journal's version 3."""
    stored = reproduce(read_run(stored_run(tmp_path, REVISION)))
    assert stored.reproduced == stored.decisions >= 50


@pytest.mark.parametrize("revision", range(1, REVISION))
def test_an_earlier_revision_is_not_recomputed_but_answers_what_if(tmp_path, revision):
    log = read_run(stored_run(tmp_path, revision))
    again = reproduce(log)
    assert (again.not_recomputed, again.different) == (len(log.decisions), {})
    assert f"had revision {revision} then" in again.not_recomputed_because
    (prospect,) = what_if(log, {"random": policy_factory("random")}).prospects
    assert prospect.model_based.low < prospect.model_based.high
    assert prospect.model_based.effective_n >= 50


@pytest.mark.parametrize("revision", range(1, REVISION))
def test_an_earlier_revision_carries_on_with_todays_policy(tmp_path, revision):
    run = stored_run(tmp_path, revision)
    before = len(read_run(run).decisions)
    for recoveries in (60, 70):
        again = reproduce(read_run(scripted_run(run, recoveries, rovers=2, seed=7)))
    assert (again.not_recomputed, again.reproduced) == (before, again.decisions - before)
    assert again.reproduced >= 20
