# The link between a robot's agent and a gateway.
string rover
bool connected
float64 round_trip_s
float64 jitter_s        # the mean deviation of the round trip
float64 bits_per_s      # what it has lately been seen to carry from the robot; 0 if unknown
string address          # where the agent dialled from
string duplicate        # the address of a second agent with the same credential; empty if none
string agent            # new at each start of the agent
float64 since_s         # on the mission clock: when the link came up, or went down
