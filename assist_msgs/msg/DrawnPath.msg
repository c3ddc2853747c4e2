# A way for a robot to follow by itself. Places are in metres in the map frame. It has no points if
# there is no path.
float64[] points        # x, y of each of up to 32 waypoints; the first leg starts at the origin
bool[] backwards        # for each waypoint, whether the robot reverses to it
float64[] heading       # the yaw to turn to at the end; empty for none
float64[] origin        # x, y, yaw of the robot in the picture that the path was drawn on
float64[] odometry      # x, y, yaw at that same moment, by the robot's odometry
string token            # Safety.path_token, as the operator last saw it
float64 echo_s          # as in Command
float64 picture_age_s   # as in Command
bool hand_back          # its end is the end of the help; otherwise the request returns to the operator
