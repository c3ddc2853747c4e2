# The work area of a task of the arm. Lengths are in metres.
builtin_interfaces/Time stamp
string subtask_id
uint32 attempt
uint64 lease_id         # the scene is laid out afresh for each attempt and each lease
string task_type        # empty while the arm is stowed
float64 reach_m         # the tool stays within this distance of the origin on each axis
float64 x
float64 y
float64 angle_rad       # the jaws close along this direction
bool done               # the jaws have closed, or the plume has landed
float64[] outline       # the object: x0, y0, x1, y1, ... anticlockwise
float64 jaw_gap_m
float64 jaw_width_m
float64[] contact_rad   # after closing: each touching jaw's angle to the facet it meets
float64 grip_offset_m   # after closing: from the line of the grip to the object's centre
float64 funnel_radius_m # the funnel is at the origin
float64[] wind_mps      # the last observation: x, y
float64 wind_age_s
float64 drift_s         # the plume drifts by the wind times this
float64[] plume         # after release: centre x, y and standard deviation
float64 captured        # after release: the share of the sample weighed in the funnel
# With the rover's real arm, in the frame of base_link. Props stay as they lie when a lease begins.
float64[] tool_pose     # x, y, z and a quaternion x, y, z, w, between the fingertips, by the joints
float64 commanded_mps   # how fast the tool is told to move
float64 finger_gap_m
bool gripping           # the fingers are told to close
float64[] props         # where each of the task's props truly is, as seven numbers; empty until laid out
