# What a console needs to show and drive one robot. Empty means that it has no such topic.
string id
bool simulated
string odom_topic
string[] camera_topics  # the first is the one to drive by
string[] camera_names
string[] camera_types   # sensor_msgs/msg/Image or sensor_msgs/msg/CompressedImage
string scan_topic
string map_topic
string pose_topic       # in the map's frame
string battery_topic
float64 speed_mps       # what an operator's full stick asks for
float64 side_mps
float64 turn_rps
float64 acceleration_mps2       # 0 means no limit
float64 turn_acceleration_rps2
float64[] scan_pose     # x, y, z, roll, pitch, yaw of the laser on the base; empty means from tf
string site             # the id of its site; empty in a mission that has none
bool remote             # it comes by agent
string fix_topic        # NavSatFix
bool has_arm
uint32 wrist_camera     # of a robot with an arm: its place among the cameras
