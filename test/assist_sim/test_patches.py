"""What a Mars rover's autonomy does with an operator's patches, and with "try again"."""

import math
from dataclasses import replace

from assist_common.paths import Patch
from assist_common.records import Reply, Subtask
from assist_common.subtasks import current_subtask
from assist_sim.rover.executive import ATTEMPTS
from assist_sim.site import site_for
from assist_tasks.registry import task_for
from support.attempts import ROVER, drive_s
from support.mission_rig import Rig, default_mission


def test_autonomy_plans_again_round_a_patch_that_is_marked_on_its_way():
    patches, track = [], []
    site = replace(site_for(default_mission()), rocks=(), sand=(), keep_out=patches)
    pilot = task_for("navigation").autonomy(Subtask(goal=(30.0, 25.0), attempt=1), site, ROVER)

    def steer(pose):
        if pose.stamp_s > 1 and not patches:
            patches.append(Patch(22 + 25j, 1.5))
        track.append(complex(pose.x_m, pose.y_m))
        return pilot.step(pose, None, pose.stamp_s)

    assert drive_s(site, (30.0, 25.0), steer, start=(15.0, 25.0, 0.0)) < math.inf
    assert min(abs(place - 22 - 25j) for place in track) > 1.5 + ROVER.width_m / 2


def test_a_rover_tries_again_as_often_as_it_is_told_to(tmp_path):
    mission = default_mission()
    person = replace(mission.operators[0], simulated=None)
    rig = Rig(tmp_path, replace(mission, operators=(person,)))
    rig.ground.wedged, (seat,) = True, rig.seats
    for attempt in range(2, ATTEMPTS + 2):
        rig.run(lambda: seat.can_respond, limit_s=100)
        seat.accept()
        rig.run(lambda: seat.in_control, limit_s=5)
        seat.respond(Reply(answer="retry"))
        rig.run(lambda n=attempt: current_subtask(rig.plan).attempt == n, limit_s=5)
    assert not rig.ended
