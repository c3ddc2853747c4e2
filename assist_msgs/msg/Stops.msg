# The stops that the selector has stored. Latched, and repeated with the Board.
builtin_interfaces/Time stamp
Stop[] stops
Stop[] lifted           # those lately released, or lately heard of again after their release
string[] answered       # each start_id of a router that waits for this list
