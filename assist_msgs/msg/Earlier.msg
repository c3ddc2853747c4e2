# What came before a request that an operator is offered: the robot's earlier requests at that place.
builtin_interfaces/Time stamp
string request_id
string rover
uint32 count            # how many there were
Precedent[] requests    # the latest few, newest first
