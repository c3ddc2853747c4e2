"""A bridge's state and a marker in somebody's XDF file outlive the release that wrote them."""

from pathlib import Path

import pytest

from physio_bridge.baseline import Baselines
from physio_bridge.markers import Offer, read_offer
from physio_bridge.state import read_state

MARKER = (
    '{"assist": 1, "event": "offer", "operator": "s001", "mission_s": 31.25, "decision": 4, '
    '"task_type": "grasping"}'
)


@pytest.mark.parametrize("sample", ["v1/physio_state.json", "physio_state_v2.json"])
def test_each_state_opens(sample):
    state = read_state(Path(__file__).parent / sample)
    assert (state.started_s, Baselines(state.baselines).value("p01/lsl_1/gsr_us")) == (12.5, 2.25)


def test_the_first_marker_is_understood():
    assert read_offer(MARKER) == Offer("s001", 4, 31_250)
