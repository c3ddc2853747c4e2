# An open request.
HelpRequest request
string state            # queued, offered, leased or scoring
string operator_id      # empty while queued
uint64 lease_id         # the Decision's id; 0 while queued
float64 deadline_s      # on the mission clock: when the offer, the lease or the wait runs out
string note             # why it is waiting, or who passed it on and why
