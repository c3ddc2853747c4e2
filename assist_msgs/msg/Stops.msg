# The stops that the selector has stored. Latched, and repeated with the Board.
builtin_interfaces/Time stamp
Stop[] stops
Stop[] lifted           # those lately released, or lately heard of again after their release
string[] answered       # the nonce of each router that waits for this list
string selector_id      # new at each start of the selector
uint64 serial           # rises with each list, so that a router can tell it from a recording
