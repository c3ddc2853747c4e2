"""Works the Mars rover's arm through its topics, on any bus, and reads what the simulator shows."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from assist_common import topics
from assist_common.arm import topics as arm_topics
from assist_common.mission.arm import mars_arm
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.team import Rover
from assist_common.records import ControlState, Plan, Subtask
from assist_common.standard import Twist
from assist_common.states import Mode
from assist_tasks.mars_arm import BIN_INSIDE_M, BIN_M, CARRY_Z_M, READY_ORIENTATION

ROVER = "rover_1"
ARM = mars_arm(ROVER)
MISSION = replace(read_mission(default_mission_path()), rovers=(Rover(id=ROVER, arm=ARM),))
OVER_BIN = (*BIN_M[:2], CARRY_Z_M)


class Hand:
    """`tick` lets a tenth of a second of mission time pass."""

    def __init__(self, bus, tick):
        self.tick, self.state, self.joints, self._attempt = tick, None, {}, 0
        self._twist = bus.publisher(arm_topics.twist(ARM))
        self.send_gripper = bus.publisher(arm_topics.gripper(ARM.gripper.topic))
        self._plan = bus.publisher(topics.PLAN.of(ROVER))
        self._control = bus.publisher(topics.CONTROL.of(ROVER))
        bus.subscribe(topics.WORK_AREA.of(ROVER), lambda state: setattr(self, "state", state))
        bus.subscribe(arm_topics.joints(ARM), self._on_joints)
        self.set_mode(Mode.AUTONOMY)

    def _on_joints(self, joints):
        self.joints = dict(zip(joints.names, joints.positions, strict=True))

    @property
    def tool(self):
        return np.array(self.state.tool_pose[:3])

    @property
    def sample(self):
        return np.array(self.state.props[:3])

    @property
    def sample_yaw(self):
        """Within a quarter turn of forward."""
        x, y, _ = Rotation.from_quat(self.state.props[3:7]).as_matrix()[:, 0]
        return np.arctan(y / x)

    @property
    def binned(self):
        off = self.sample - BIN_M
        return (abs(off[:2]) < BIN_INSIDE_M[0] / 2).all() and 0 < off[2] < BIN_INSIDE_M[2]

    def set_mode(self, mode):
        self._control(ControlState(rover=ROVER, mode=mode))

    def plan(self, task_type="sample_pickup", **more):
        self._attempt += 1
        subtask = Subtask(id="a", task_type=task_type, attempt=self._attempt, **more)
        self._plan(Plan(rover=ROVER, subtasks=(subtask,)))

    def begin(self, **more):
        """A new attempt, once its props lie still."""
        self.plan(**more)
        self.until(lambda: self.state and self.state.attempt == self._attempt and self.state.props)
        self.wait(0.5)

    def until(self, condition, limit_s=20):
        for _ in range(round(10 * limit_s)):
            if condition():
                return
            self.tick()
        raise AssertionError(f"not in {limit_s} s: {self.state} {self.joints}")

    def wait(self, duration_s):
        for _ in range(round(10 * duration_s)):
            self.tick()

    def jog(self, linear, angular=(0, 0, 0), duration_s=0.1):
        for _ in range(round(10 * duration_s)):
            self._twist(Twist(frame=ARM.base_frame, linear=tuple(linear), angular=tuple(angular)))
            self.tick()

    def go(self, place, yaw_rad=0.0):
        """Straight there, pointing down."""
        wanted = Rotation.from_euler("z", yaw_rad) * Rotation.from_quat(READY_ORIENTATION)

        def arrived():
            shift = place - self.tool
            turn = (wanted * Rotation.from_quat(self.state.tool_pose[3:]).inv()).as_rotvec()
            near = np.linalg.norm(shift) < 0.003 and np.linalg.norm(turn) < 0.02
            gain = 0 if near else 1.5
            self._twist(
                Twist(
                    linear=_capped(gain * shift, ARM.speed_mps),
                    angular=_capped(gain * turn, ARM.turn_rps),
                )
            )
            return near

        self.until(arrived)

    def grip(self, closed):
        self.send_gripper((ARM.gripper.closed if closed else ARM.gripper.open,))
        self.wait(1.2)

    def pick(self, off_m=(0, 0, 0), turn_rad=0.0):
        """Close on the sample, or so far off it, and lift."""
        place, yaw_rad = self.sample + off_m, self.sample_yaw + turn_rad
        self.go((*place[:2], 0.3), yaw_rad)
        self.go(np.add(place, (0, 0, 0.003)), yaw_rad)
        self.grip(closed=True)
        self.go((*place[:2], 0.4), yaw_rad)


def _capped(vector, most):
    return tuple(vector * most / max(np.linalg.norm(vector), most))
