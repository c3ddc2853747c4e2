# How a robot is getting on with a path. Its router sends one at each change, and twice a second for as
# long as the Board shows the path as being followed.
builtin_interfaces/Time stamp
string rover
string request_id
string operator_id
uint64 lease_id
uint64 number           # of the path within the lease
string state            # following, arrived or failed
# Why it failed: invalid, too_long, too_old, moved, no_picture, blind, obstacle, tilt, no_progress,
# off_path, stopped, cancelled or follower.
string code
string reason           # for people to read
float64[] position      # x, y of the robot in the path's frame; empty if it is unknown
float64 done_m
float64 length_m
DrawnPath path
