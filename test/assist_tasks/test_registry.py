"""Task types by name: the built-in ones, a robot's own, and the example of a plug-in."""

import json
import math
import re
import sys
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_bringup.processes.loading import check_mission
from assist_bringup.runtime.environment import PACKAGES, own_code
from assist_common.errors import InputError
from assist_common.mission.file import read_mission
from assist_common.mission.work import Goal, SubtaskSettings, Task
from assist_common.records import HelpRequest, Subtask, ToolCommand, ToolState
from assist_common.settings import parse
from assist_study.protocol.drawing import draw_protocol
from assist_study.protocol.enrolment import open_study
from assist_study.protocol.folder import read_protocol
from assist_study.protocol.model import Study
from assist_tasks import registry
from assist_tasks.arm.scene import ToolPose
from assist_tasks.base import Result
from assist_tasks.registry import task_for, view_of
from support.mission_rig import Rig, default_mission

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "coring"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out what pip would, for the example's module and these entry points."""

    def lay_out(entries):
        (info := tmp_path / "site" / "assist_coring-0.1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: assist-coring\nVersion: 0.1\n")
        (info / "entry_points.txt").write_text(f"[assist.tasks]\n{entries}\n")
        (info / "RECORD").write_text(f"{info.name}/entry_points.txt,,\n")
        monkeypatch.syspath_prepend(EXAMPLE)
        monkeypatch.syspath_prepend(info.parent)
        registry._tasks.cache_clear()
        return info

    yield lay_out
    registry._tasks.cache_clear()


@pytest.fixture
def coring(install):
    declared = re.search(r'"assist.tasks"\]\n(.*)', (EXAMPLE / "pyproject.toml").read_text())
    return install(declared[1].replace('"', ""))


def mission_of(**subtask):
    task = Task(subtasks=(parse(SubtaskSettings, subtask),))
    return default_mission(goals=(Goal(tasks=(task,)),))


def test_at_most_two_source_files_outside_their_folders_name_the_arms_tasks():
    naming = [
        path
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.suffix in (".py", ".html", ".js")
        and path.parent.name not in ("grasping", "sample_handling")
        and re.search(r"grasp|sample.?handling", path.read_text(encoding="utf-8"), re.IGNORECASE)
    ]
    assert 1 <= len(naming) <= 2, naming


def test_an_unknown_type_is_driven_and_never_scored_as_another():
    task = task_for("open the door")
    tool = ToolState(task_type="open the door", done=True, captured=1.0, contact_rad=(0, 0))
    assert task.judge(Subtask(goal=(0, 0), tolerance_m=1), (9, 9), (0, 0), tool) == Result()
    assert not task.uses_arm and task.keys["up"] == "Forward" and view_of(tool) == []


@pytest.mark.parametrize(
    ("subtask", "message"),
    [
        ({"type": "grapsing"}, r"subtasks\[0\].type: .*did you mean grasping"),
        ({"type": "coring"}, r"subtasks\[0\].type: there is no task type.*installed"),
        ({"type": "drilling", "to": "habitat"}, r"subtasks\[0\].to: drilling goes to no place"),
    ],
)
def test_a_mission_is_refused_with_the_cure(subtask, message):
    with pytest.raises(InputError, match=message):
        check_mission(mission_of(**subtask))


@pytest.mark.parametrize(("name", "message"), [("x", "no task type"), ("drilling", "no operator")])
def test_a_study_is_refused_with_the_cure(name, message):
    with pytest.raises(InputError, match=rf"task_types\[1\]: .*{message}"):
        draw_protocol(Study(task_types=("grasping", name)))


def test_letter_case_does_not_matter_in_a_file():
    check_mission(mission_of(type="Sample_Handling"))
    assert parse(Study, {"task_types": ["GRASPING"]}).task_types == ("grasping",)


def test_a_broken_plug_in_is_named_and_spoils_no_other_type(install):
    install("lost = no_such_module:Task\nodd = builtins:dict\ngrasping = assist_coring:Coring")
    for name, cause in (("lost", "no_such_module"), ("odd", "not a subclass")):
        with pytest.raises(InputError, match=f"cannot load .*{cause}"):
            check_mission(mission_of(type=name))
        assert not task_for(name).uses_arm
    assert task_for("grasping").failure == "poor_grasp"


@given(st.sampled_from(["grasping", "sample_handling"]), st.data())
def test_any_report_of_the_arm_gives_a_view_that_is_strict_json(task_type, data):
    tool = task_for(task_type).scene(Subtask(task_type=task_type), 0).state()
    name = data.draw(st.sampled_from(["outline", "plume", "wind_mps", "contact_rad"]))
    numbers = st.floats(-1, 1) | st.floats()
    changes = {name: tuple(data.draw(st.lists(numbers, max_size=7))), "x": data.draw(numbers)}
    tool = replace(tool, **{"contact_rad": (0.1,), **changes}, done=data.draw(st.booleans()))
    shapes = json.loads(json.dumps([asdict(shape) for shape in view_of(tool)], allow_nan=False))
    assert shapes[0]["kind"] == "notice" or (shapes[0]["kind"] == "grid" and len(shapes) > 4)


def test_the_example_fails_and_simulated_operators_recover_it(coring, tmp_path):
    mission = replace(read_mission(EXAMPLE / "mission.yaml"), recoveries=3)
    check_mission(mission)
    rig = Rig(tmp_path, mission)
    rig.run(lambda: any(outcome.ending == "recovered" for outcome in rig.recoveries), limit_s=300)
    assert {(r.task_type, r.failure) for r in rig.of(HelpRequest)} == {("coring", "barren_core")}


def test_a_core_on_the_edge_of_the_vein_is_half_vein(coring):
    scene = task_for("coring").scene(Subtask(task_type="coring", difficulty=1), 0)
    x0, y0, x1, y1 = scene.state().outline[:4]
    scene.pose = ToolPose((x0 + x1) / 2, (y0 + y1) / 2)
    scene.advance(ToolCommand(trigger=True), 1.0)
    assert math.isclose(scene.state().captured, 0.5, abs_tol=0.01)
    assert "50% vein" in [shape.text for shape in view_of(scene.state())]


def test_the_runtime_links_the_example(coring):
    assert {coring.resolve(), (EXAMPLE / "assist_coring.py").resolve()} <= set(own_code())


def test_a_study_of_the_example_still_reads_without_it_but_cannot_go_on(coring, tmp_path):
    protocol = open_study(tmp_path / "study", EXAMPLE / "study.yaml")
    assert {trial.task_type for trial in protocol.trials} == {"coring", "grasping"}
    sys.path.remove(str(coring.parent))
    registry._tasks.cache_clear()
    assert read_protocol(tmp_path / "study") == protocol
    with pytest.raises(InputError, match=r"protocol.yaml: study.task_types\[0\]: there is no"):
        open_study(tmp_path / "study", None)
