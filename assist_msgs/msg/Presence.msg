# An operator's heartbeat, twice a second.
builtin_interfaces/Time stamp
string operator_id
bool available
string[] sites          # those that the person is limited to; empty means all
float64 round_trip_s    # between a browser and its server; 0 if there is no such leg
float64 echo_s          # the last Board.clock_s that the seat heard, plus the time since; 0 if none
float64 bits_per_s      # what the link can carry; 0 if no limit is known
