# What a control router knows of its robot's arm. Latched. A pose is x, y, z and a quaternion
# x, y, z, w, in the arm's base frame, and is empty if unknown.
builtin_interfaces/Time stamp
string rover
float64[] tool_pose
float64[] camera_pose   # of the wrist camera's optical frame: z ahead, x right, y down
float64[] mount         # the pose of the arm's base frame on the robot's base
uint32[] pixels         # the wrist camera's width and height
float64[] lens          # fx, fy, cx, cy, in pixels
float64[] box_m         # the least x, y, z and the greatest that the tool may reach
float64 speed_mps       # what a full jog asks for
float64 turn_rps
string[] joint_names    # from the base to the tool, then the gripper's
float64[] joints        # their positions, in radians or metres
string grip             # what the gripper was last told: open or close; empty if nothing yet
float64 opening         # as measured: from 0, closed, to 1, open; -1 if unknown
string[] warnings       # for people to read: a joint's limit, a singularity, a wall of the box
string held             # why the arm cannot be moved now; empty if it can
string token            # a grip or a step must repeat this; each changes it, as do a stop and a restart
float64[] target        # x, y, z of the step that is under way; empty if none
float64[] distortion    # of the lens, as in RobotShape
float64 speed_share     # of a jog's speed, that the link's round trip allows
float64 step_max_m
bool holding            # the fingers were told to close, and have come to rest on something
string step             # how the holder's last step stands: following, arrived or failed; or empty
string note             # why the last grip or step was refused, or ended early
float64[] velocity      # what the tool was last told, whoever has control: x, y, z in m/s, and about them in rad/s
