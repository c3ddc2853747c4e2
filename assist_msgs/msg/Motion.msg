# An operator's command to a robot that can move sideways.
Command command
float64 side            # -1 to 1; positive is to the left
