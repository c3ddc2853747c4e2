# Nobody may move a rover until a Release names this. Send it again until Stops shows it.
builtin_interfaces/Time stamp
string owner            # who stopped it: an operator's id, supervisor, or a program's name
string rover            # empty means all, including any that join later
string origin           # the process that made it: a new value at each of its starts
uint64 number           # rises with each stop of an origin, from 1
bool by_order           # made from a stamped Order, so the stamp is on its owner's clock
