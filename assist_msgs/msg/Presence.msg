# An operator's heartbeat, twice a second.
builtin_interfaces/Time stamp
string operator_id
bool available
string[] sites          # those that the person is limited to; empty means all
float64 round_trip_s    # of the operator's link, with link_delay_s; 0 if not measured
float64 jitter_s        # by how much a round trip may exceed that
float64 bits_per_s      # what the link can carry; 0 if no limit is known
