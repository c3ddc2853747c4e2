# An operator's answer. A console sends it again until the Board shows its effect. The selector stores
# one that ends the operator's part, and announces it with the request and the robot filled in.
builtin_interfaces/Time stamp
string operator_id
uint64 lease_id         # a later Score names this; for continue and an option, the Briefing's step
# From a console: accept, decline, finish, answered, passed, on_site, switch, path, cancel_path or
# retry (the way is clear: try again); in a study, continue or "option N", from 0.
# The selector announces a finish as finished, and itself says out_of_time.
string answer
string request_id
string rover
string choice
float64[] point         # x, y in metres in the map frame
string note
string mode             # for switch, the mode to go on in
uint64 number           # for path and cancel_path, the path's; it rises within a lease
DrawnPath path          # for the answer path
float64[] keep_out      # x, y and radius of each of up to 16 patches that the robot should stay out of
string source           # of the Ticket's suggestion, if this is that, unchanged
