"""Where the Mars rover's arm works, in the frame of `base_link`: x forward, y left and z up.

The tool's origin is between the fingers. Its z points out of the gripper, and they close along y.
"""

from assist_common.pose import Quaternion, Vector

READY_M: Vector = (0.53, -0.26, 0.66)  # Of the tool, with every joint at 0.
READY_ORIENTATION: Quaternion = (1.0, 0.0, 0.0, 0.0)  # Pointing down, with its x forward.

PATCH_X_M = (1.1, 1.3)  # The ground that the arm reaches and the mast camera sees.
PATCH_Y_M = (-0.18, 0.18)

BIN_M: Vector = (0.24, 0.12, 0.49)  # The middle of its floor.
BIN_INSIDE_M: Vector = (0.24, 0.24, 0.07)
CARRY_Z_M = 0.66  # A tool this high takes what it holds over the deck and the bin's rim.

FINGER_GAP_M = 0.1  # When open.
FINGER_WIDTH_M = 0.024
FINGER_THICKNESS_M = 0.012
FINGERTIP_M = 0.012  # How far the fingers reach past the tool's origin.
PALM_M = 0.07  # From the tool's origin back to the palm.
