# What an operator has to tell the robot. A console sends it until the Board shows its effect,
# and the selector, having stored it, announces it with the request and the rover filled in.
builtin_interfaces/Time stamp
string request_id
string rover
string operator_id
uint64 lease_id         # a later Score names this
# From a console: answered, passed or on_site. For an Ask to drive, the selector itself says
# finished or out_of_time. Only after passed does the request stay open.
string kind
string choice
float64[] point         # x, y in metres in the map frame
string note
