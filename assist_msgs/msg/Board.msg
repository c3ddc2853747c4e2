# Every open request and lease. Latched, and repeated at least twice a second.
builtin_interfaces/Time stamp
Ticket[] tickets
bool paused             # autonomy holds and no offers are made
string[] halted         # rovers that nobody may move
uint64 recoveries       # scored so far
bool frozen             # the journal cannot be written, so every robot is held
string damage           # what is wrong with the journal, for people to read; empty if nothing is
string selector_id      # as in Stops
uint64 serial
float64 clock_s         # the selector's steady clock, by whose echo it measures each operator's link
