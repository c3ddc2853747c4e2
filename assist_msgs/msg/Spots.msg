# The site memory: all of it for the supervisor, or for a robot the spots that it should avoid.
builtin_interfaces/Time stamp
Spot[] spots
