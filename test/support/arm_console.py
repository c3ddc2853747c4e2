"""A console in the mode `arm`, before a router that is a script."""

import math
from dataclasses import replace

from assist_common import records as r
from support.panel_rig import CART, ConsoleRig, frame
from teleop_ui.operator.status import status_of

DOWN = (math.sqrt(0.5), -math.sqrt(0.5), 0.0, 0.0)  # An optical frame whose picture's top is +x.
ARM_CART = replace(CART, camera_names=("Front", "Wrist"), has_arm=True, wrist_camera=1)
HOVERING = r.ArmState(
    rover="r1",
    tool_pose=(0.6, 0.0, 0.3, 1.0, 0.0, 0.0, 0.0),
    camera_pose=(0.6, 0.0, 0.5, *DOWN),
    mount=(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0),
    pixels=(8, 6),
    lens=(4.0, 4.0, 3.5, 2.5),  # The picture is 1 m wide on the floor.
    box_m=(0.2, -0.4, -0.05, 1.0, 0.4, 0.8),
    step_max_m=0.5,
    opening=1.0,
    token="first",
)
LOOKING_DOWN_AHEAD = r.RobotShape(
    length_m=0.4,
    width_m=0.3,
    pixels=(8, 6),
    lens=(4.0, 4.0, 3.5, 2.5),
    camera_pose=(0.0, 0.0, 0.8, 0.0, math.pi / 4, 0.0),
)


class ArmConsole(ConsoleRig):
    """`arm` is what the router tells. It takes no order unless the test changes that."""

    arm, filming = None, (0, 1)

    def __init__(self, arm=HOVERING, **entry):
        super().__init__(**entry)
        self.seat.hear(replace(self.seat.roster, robots=(ARM_CART,)))
        self.seat.hear(LOOKING_DOWN_AHEAD, "r1")
        self.arm = arm
        self.lease("pick")
        ticket = replace(self.board.tickets[0], mode="arm", modes=("arm",))
        self.show(tickets=(replace(ticket, deadline_s=self.now_s + 300),))
        self.wait(self.seat.delay_s)
        self.settle()

    def wait(self, seconds=0.05, speed=1.0):
        for _ in range(round(seconds / 0.05)):
            if self.arm:
                self.seat.hear(replace(self.arm, stamp_s=self.now_s), "r1")
                for camera in self.filming:
                    self.console.on_frame(frame(self.now_s), camera)
            super().wait(0.05, speed)

    def tell(self, **changes):
        self.arm = replace(self.arm, **changes)
        self.wait(self.seat.delay_s + 0.1)

    def key(self, *names):
        """At once, as a typist would."""
        for name in names:
            self.down(name)
            self.console.release(name)

    def down(self, name):
        self.console.press(name, self.console.bindings[name])

    @property
    def status(self):
        return status_of(self.console)

    @property
    def grips(self):
        return {(each.grip, each.token) for each in self.of(r.Command) if each.grip}
