# What a remote robot has kept for the recording. Its agent holds its last seconds, and sends them
# only once the recorder listens. Each row begins with its age in seconds, at the stamp.
builtin_interfaces/Time stamp
float64[] velocities            # rows of age, ahead, left and turn: what the base was told
float64[] autonomy_velocities   # the same, of what came on autonomy_topic
float64[] scan_ages_s
uint8[] scans                   # for each age, 360 ranges from the base's centre, as little-endian float32
