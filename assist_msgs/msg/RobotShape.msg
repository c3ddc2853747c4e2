# What a console needs to draw a robot's footprint on its map and on its first camera. Latched.
builtin_interfaces/Time stamp
string rover
float64 length_m        # of a rectangle that is centred on the base
float64 width_m
uint32[] pixels         # the camera's width and height; the camera's fields are empty if unknown
float64[] lens          # fx, fy, cx, cy, in pixels
float64[] distortion    # k1, k2, p1, p2, k3 of the plumb_bob model; empty for none
float64[] camera_pose   # x, y, z, roll, pitch, yaw on the base; with no angles it looks ahead
