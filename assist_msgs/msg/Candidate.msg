# One operator as the policy saw them. Productivity is score per second; NaN means no estimate.
string operator_id
string[] indicator_names    # missing indicators are left out
float64[] indicator_values
float64 estimate
float64 uncertainty         # one standard deviation
float64 probability         # of being chosen
string mode             # in which they would help
string[] modes          # those that the links could carry
float64 round_trip_s    # of their link and the robot's together
float64 bits_per_s      # of the narrower link; 0 if neither is measured
