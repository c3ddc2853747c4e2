"""One try at a task, by autonomy or by a simulated operator, without the rest of the loop."""

import math

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Subtask, ToolCommand
from assist_tasks.arm.task import GOOD_ENOUGH
from assist_tasks.registry import task_for
from support.mission_rig import STEP_S, Ground

ROVER = Rover(id="rover_1")
LIMIT_S = 70.0
TIMES_S = [step * STEP_S for step in range(round(LIMIT_S / STEP_S))]


def drive_s(site, goal, steer, start=()):
    """How long `steer(pose)` takes to get there from `start` or the habitat; else infinite."""
    ground = Ground(site)
    if start:
        ground.x, ground.y, ground.yaw = start
    for now_s in TIMES_S:
        if math.dist((ground.x, ground.y), goal) < 1:
            return now_s
        c = steer(Pose(stamp_s=now_s, x_m=ground.x, y_m=ground.y, yaw_rad=ground.yaw))
        ground.drive.command(c.drive * ROVER.max_speed_mps, c.turn * ROVER.max_turn_rps, 0)
        ground.move(0)
    return math.inf


def use_tool(subtask, work):
    """The score that `work(tool, now_s)` gets, and the time that it takes."""
    task = task_for(subtask.task_type)
    scene = task.scene(subtask, 0)
    for now_s in TIMES_S:
        if (tool := scene.state()).done:
            return task.score(tool), now_s
        c = work(tool, now_s)
        command = ToolCommand(x=c.tool_x, y=c.tool_y, turn=c.tool_turn, trigger=c.trigger)
        scene.advance(command, STEP_S)
    return 0.0, math.inf


def succeeds(site, task_type, difficulty, seed):
    """Whether autonomy's first attempt does."""
    goal = site.places[f"site_{difficulty}"]
    subtask = Subtask(task_type=task_type, difficulty=difficulty, goal=goal, seed=seed, attempt=1)
    skill = task_for(task_type).autonomy(subtask, site, ROVER)
    if task_for(task_type).uses_arm:
        score, _ = use_tool(subtask, lambda tool, now_s: skill.step(Pose(), tool, now_s))
        return score >= GOOD_ENOUGH
    return drive_s(site, goal, lambda pose: skill.step(pose, None, pose.stamp_s)) < LIMIT_S
