# One operator of the team.
string id
string name
string location
bool simulated
string state            # absent, away, resting, free, offered or driving
float64 link_delay_s    # one way
float64 lambda_a        # distractor messages per second
float64 lambda_w        # tank disturbances per second
uint32 recoveries
Estimate[] estimates
string[] sites          # those that they are limited to; empty means all
float64 round_trip_s    # of their link, as measured
