import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.records import Subtask, ToolState
from assist_tasks.registry import task_for

points = st.tuples(st.floats(-40, 40), st.floats(-40, 40))


def distance_closed(start, end, goal, tolerance_m):
    subtask = Subtask(goal=goal, tolerance_m=tolerance_m)
    return task_for("navigation").judge(subtask, start, end, None).score


def tool_score(tool):
    return task_for(tool.task_type).judge(Subtask(), (0, 0), (0, 0), tool).score


def grasp_quality(contact_rad, offset_m):
    return tool_score(
        ToolState(task_type="grasping", contact_rad=contact_rad, grip_offset_m=offset_m)
    )


@pytest.mark.parametrize(
    ("end", "score"),
    [((0, 0), 0), ((4, 0), 0.4), ((11, 6), 0.5), ((10, 0), 1), ((11.5, 0), 1), ((-3, 0), 0)],
)
def test_navigation_scores_the_share_of_the_distance_closed(end, score):
    assert distance_closed((0, 0), end, (11, 0), tolerance_m=1) == pytest.approx(score)


@given(points, points, points, st.floats(0, 3))
def test_a_drive_scores_one_only_on_arrival(start, end, goal, tolerance_m):
    score = distance_closed(start, end, goal, tolerance_m)
    assert 0 <= score <= 1
    if abs(left_m := math.dist(end, goal) - tolerance_m) > 1e-9:
        assert (score == 1) == (left_m < 0)


def test_grasp_quality_falls_with_each_jaws_angle_and_with_the_offset():
    assert grasp_quality((0, 0), 0) == 1
    assert grasp_quality((0.25, 0), 0) == pytest.approx(0.75)
    assert grasp_quality((0.25, 0.25), 0.025) == pytest.approx(0.75**3)
    assert grasp_quality((0.6, 0.6), 0) == grasp_quality((), 0) == grasp_quality((0, 0), 0.06) == 0


@given(st.lists(st.floats(), max_size=3), st.floats(), st.floats())
def test_any_tool_state_scores_from_zero_to_one(contacts, offset_m, captured):
    for task_type in ("grasping", "sample_handling"):
        tool = ToolState(
            task_type=task_type, contact_rad=contacts, grip_offset_m=offset_m, captured=captured
        )
        assert 0 <= tool_score(tool) <= 1
