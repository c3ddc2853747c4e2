# One of the places where a fleet works.
string id
string name
string time_zone        # as in Europe/Berlin
string map_tiles        # an address with {z}, {x} and {y}; empty for a plain plot
string map_credit       # what the source of the tiles asks to have shown on them
