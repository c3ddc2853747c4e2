# What a control router knows of its rover's safety. Latched, and repeated twice a second.
builtin_interfaces/Time stamp
string rover
string start_id         # new when the router starts, and when it wakes from a hang
bool knows_stops        # until the selector has answered start_id, the router passes nothing
Stop[] stops            # those that hold this rover
Stop[] lifted           # as in Stops
string[] alarms         # for people to read: why a stop may not hold
float64 silent_s        # since the robot's last odometry or autonomy command; -1 before the first
bool has_camera         # a camera's publisher has been seen, now or earlier in the run
float64 picture_slow_s  # a console slows the rover once the picture is this old, beyond link delay
float64 picture_stop_s  # and stops it at this age
float64 creep_share     # the share of full speed at which an operator may creep without a picture
