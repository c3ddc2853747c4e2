# What a control router knows of its robot's safety. Latched, and repeated twice a second.
builtin_interfaces/Time stamp
string rover
string nonce            # the router believes only a selector that repeats this in Stops.answered
string selector_id      # the selector that last did so
bool knows_stops        # false from a start or a hang until a selector has answered; nothing passes
Stop[] stops            # those that hold this robot
string[] alarms         # for people to read: why a stop may not hold
float64 silent_s        # since the robot's last odometry or autonomy command; -1 before the first
bool has_odometry       # without it, a robot has nothing to say unless its autonomy drives
bool cut_off            # the selector has not been heard for 3 s
bool has_camera         # false only if the mission says that the robot is driven without one
float64 picture_slow_s  # the router slows the robot once the picture is this old, beyond link delay
float64 picture_stop_s  # and holds it still at this age
float64 creep_share     # the share of full speed at which an operator may creep without a picture
float64 picture_age_s   # as the router sees it, while a person is asked; infinite if there is none
string picture_fault    # why the camera's latest picture cannot be read
float64 clock_s         # the router's steady clock
float64 round_trip_s    # of the lease holder's latest commands; 0 if there are none
float64 blind_m         # the most that an operator may drive in one round trip
float64 path_max_m      # the longest path that it takes; 0 if it takes none
string path_token       # a path must repeat this; every stop, restart and path changes it
