# Somebody wants a remote robot's camera. It lapses unless it is repeated, at least twice a second.
builtin_interfaces/Time stamp
uint32 camera           # its place among the robot's cameras
string viewer           # a new value at each start of the process that looks
uint32 level            # the best quality that this viewer's links carry, from 0
bool h264               # the viewer can decode it; otherwise the robot sends JPEG
bool key                # the viewer needs a key frame
bool recording          # the viewer is the recorder, which never lowers the quality for a person
uint32 seen             # the serial of the latest Footage that the viewer has had
