# Nobody may move a robot until a Release names this. Send it again until Stops shows it.
builtin_interfaces/Time stamp
string owner            # who stopped it: an operator's id, supervisor, or a program's name
string rover            # empty means all, and site:ID all of that site, including any that join later
string origin           # may be empty; with a number, a new value at each start of the sender
uint64 number           # 0 makes each message a new stop; else it rises with each stop of an origin
string cause            # pressed (or empty), on_site, expired, or lost if a file of stops was unreadable
string reason           # for people to read, such as the note of an on-site call
