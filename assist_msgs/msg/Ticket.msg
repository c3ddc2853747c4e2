# An open request.
HelpRequest request
string state            # queued, offered, leased, following, returned or scoring
string operator_id      # empty while queued
uint64 lease_id         # the Decision's id; 0 while queued
float64 deadline_s      # on the mission clock: when the offer, the lease or the wait runs out
string note             # why it is waiting, or who passed it on and why
string mode             # the one in use; empty while queued
string[] modes          # those that the operator may switch to
uint64 number           # of the lease's latest path; 0 before the first
float64 round_trip_s    # of the operator's link and the robot's together
DrawnPath path          # the one that is being followed, or else the last that was
Suggestion suggestion   # help that is filled in for the operator
