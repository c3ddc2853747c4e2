"""Which episodes an apprentice learns from, `assist learn`, and a service's retraining."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.pose import Pose
from assist_common.records import HelpRequest, Outcome, RobotShape
from assist_common.sensors import Scan
from assist_learning.apprentice.policy import read_apprentice, write_apprentice
from assist_learning.apprentice.scene import Scene
from assist_learning.episodes import Course
from assist_learning.helping import learning, retraining
from support.samples import FORMATS

GOOD = Outcome(operator="ann", mode="path", score=1.0)


def episode(number, outcome=GOOD, *, scanned=True, goal=(10.0, 25.0)):
    """The robot faces north at 10, 5. A person backs it off, and takes it round to the left."""
    course = Course()
    corners = np.array([10 + 5j, 10 + 4j, 7.5 + 6j, 8 + 10j])
    for time_s in np.arange(95.0, 125.0, 0.2):
        place = np.interp(time_s, [100, 104, 110, 120], corners)
        course.poses.add(time_s, Pose(stamp_s=time_s, x_m=place.real, y_m=place.imag, yaw_rad=1.57))
    if scanned:
        course.scans.add(99.9, Scan(-0.2, 0.1, 0.1, 20.0, np.full(5, 1.5 + number / 100)))
    request = HelpRequest(id=str(number), rover="r", goal=goal)
    times = {"asked_s": 95.0, "helped_s": 100.0, "end_s": 120.0}
    return SimpleNamespace(request=request, outcome=outcome, course=lambda: course, **times)


@pytest.fixture
def episodes(monkeypatch):
    """Stands for a folder's bags."""
    held = [episode(number) for number in range(12)]
    shape = SimpleNamespace(message=RobotShape(rover="r", length_m=0.8, width_m=0.6))
    monkeypatch.setattr(learning, "read_episodes", lambda _: held)
    monkeypatch.setattr(learning, "Bags", lambda _: SimpleNamespace(messages=lambda _: [shape]))
    return held


def test_only_peoples_well_scored_recoveries_count_and_in_the_robots_own_terms(episodes, tmp_path):
    episodes += [
        episode(20, replace(GOOD, score=0.5)),
        episode(21, replace(GOOD, operator="apprentice")),
        episode(22, replace(GOOD, source="apprentice")),
        episode(23, replace(GOOD, mode="arm")),
        episode(24, scanned=False),
        episode(25, goal=()),
    ]
    schooling = learning.read_schooling([tmp_path, tmp_path], 0.8)
    assert len(schooling.recoveries) == 12 and schooling.left_out.total() == 12
    recovery = schooling.recoveries[0]
    assert recovery.scene.goal == pytest.approx(40, abs=0.1)
    assert (recovery.back, recovery.way[-1]) == pytest.approx((2, 10 + 4j), abs=0.35)


def test_learn_writes_an_apprentice_and_judges_it_beside_doing_nothing(episodes, tmp_path, capsys):
    assert main(["learn", str(tmp_path), "--out", str(tmp_path / "a"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["learned_from"] + found["held_out"]["recoveries"] == 12
    assert found["held_out"]["error"] < found["error_of_doing_nothing"] / 2
    assert len(read_apprentice(tmp_path / "a").precedents) == found["learned_from"]
    assert main(["learn", str(tmp_path), "--out", str(tmp_path / "a")]) == 2


def test_too_few_recoveries_are_refused_with_the_reasons(episodes, tmp_path, capsys):
    episodes[3:] = [episode(30, scanned=False)]
    assert main(["learn", str(tmp_path), "--out", str(tmp_path / "a")]) == 2
    assert "1 had no scan" in capsys.readouterr().err and not (tmp_path / "a").exists()


def test_a_service_keeps_a_version_only_if_it_is_better(episodes, tmp_path):
    good = learning.read_schooling([tmp_path], 0.8).train()
    write_apprentice(timid := replace(good, familiar=0.0), tmp_path)
    settings = ApprenticeSettings(model=tmp_path)
    assert retraining.in_use(tmp_path, settings) == timid
    assert "a new version is in use" in retraining.retrain(tmp_path, settings)
    assert "no better" in retraining.retrain(tmp_path, settings)
    assert retraining.in_use(tmp_path, settings) == good
    assert retraining.in_use(tmp_path, replace(settings, retrain=False)) == timid


def test_the_first_stored_version_opens_and_proposes():
    apprentice = replace(read_apprentice(FORMATS / "apprentice_1"), familiar=9.0)
    assert len(next(apprentice.proposals(Scene(np.array([3 + 0j]), 30))).way) > 2
