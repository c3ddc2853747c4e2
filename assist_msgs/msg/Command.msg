# What an operator or autonomy wants now. Repeat it at 10 Hz or more for as long as it holds.
builtin_interfaces/Time stamp
string sender           # the operator's id, or autonomy
uint64 lease_id
uint64 sequence         # rises with each command of a sender
float64 input_age_s     # how old the input behind this command was when it was sent
float64 drive           # -1 to 1, as a share of the rover's speed limit; positive is forward
float64 turn            # -1 to 1; positive is to the left
float64 tool_x          # -1 to 1, as a share of the tool's speed
float64 tool_y
float64 tool_turn
bool trigger            # close the jaws, or release the sample
float64 picture_age_s   # of the picture that the operator sees, beyond the link's known delay
bool creep              # the operator chooses to go on slowly, even without a picture
float64 side            # -1 to 1; positive is to the left, for a robot that can move so
# The last Safety.clock_s that the sender heard, plus the time since; 0 if none. By it the router
# measures the command's round trip, and no two clocks need agree.
float64 echo_s
# For a robot with an arm, in the mode `arm`. The three tool_ fields are for the planar tasks.
float64[] jog           # x, y, z, roll, pitch, yaw: -1 to 1, as shares of the arm's limits; may be empty
string frame            # whose axes `jog` means: base, tool or camera; empty means base
string grip             # open or close; empty leaves the gripper as it is
float64[] target        # x, y, z in the arm's base frame: move the tool there, as one step
string token            # a grip or a step counts only with ArmState.token, and only once
