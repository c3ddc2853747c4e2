# Whose commands the router passes. Latched, and repeated twice a second.
builtin_interfaces/Time stamp
string rover
string mode             # autonomy, operator, path, waiting, paused or halted
string operator_id      # the lease holder, if any
uint64 lease_id
bool stale              # the rover was stopped because its input went stale
