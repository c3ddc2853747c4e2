"""Each revision of adaptive still makes the decisions that it stored. Change no folder.

Each holds a scripted run of two rovers. Revision 1's is from the first release.
"""

import shutil
from pathlib import Path

import pytest

from assist_common.errors import InputError
from assist_selector.lessons import stored_settings
from assist_selector.policies.adaptive import REVISION
from assist_study.replay.reproduce import reproduce
from assist_study.runs.log import read_run
from support.scripted_runs import scripted_run


@pytest.mark.parametrize("revision", range(1, REVISION + 1))
def test_a_run_replays_and_carries_on_with_its_own_revision(tmp_path, revision):
    run = shutil.copytree(Path(__file__).with_name(f"adaptive_{revision}"), tmp_path / "run")
    stored = reproduce(read_run(run))
    assert stored.reproduced == stored.decisions >= 50
    log = read_run(scripted_run(run, 60, rovers=2, seed=7))
    assert stored_settings(log.info) == {"revision": revision}
    assert reproduce(log).reproduced >= stored.decisions + 10
    with pytest.raises(InputError, match="policy_settings"):
        scripted_run(run, 70, rovers=2, seed=7, policy_settings={"revision": revision % 2 + 1})
