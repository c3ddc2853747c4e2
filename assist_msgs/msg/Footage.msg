# One compressed picture of a robot's camera.
builtin_interfaces/Time stamp   # when it was taken, on the mission clock
bool stamped            # otherwise the camera gave no usable time, and stamp is when it came
uint32 serial           # counts all that the robot sends, of every camera
uint32 camera           # its place among the robot's cameras
uint32 stream           # a new value whenever the encoder starts afresh
uint32 number           # its place in that stream, from 0
bool h264               # H.264 in Annex B form, with no B-frames; otherwise JPEG
bool key                # it needs no earlier picture
bool past               # from the seconds before a request: to be recorded, and not shown
uint32 width
uint32 height
uint8[] data
