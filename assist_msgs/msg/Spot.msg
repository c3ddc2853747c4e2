# Something that a fleet remembers of one place. Places are in metres, in the map frame.
uint64 id
string site
string frame            # map; or the id of a robot that has only its odometry, whose own it then is
string kind             # stuck or keep_out, which are best avoided; path or answer, which worked there
float64[] centre        # x, y
float64 radius_m
float64 strength        # 1 for each time that it was confirmed, less as it fades
string text             # for people to read
