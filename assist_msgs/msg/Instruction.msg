# A supervisor's instruction. The selector answers it with a Receipt. To stop a robot, send a Stop.
builtin_interfaces/Time stamp
string sender
string action           # pause, unpause or reassign
string rover            # filled in by the selector
string request_id       # for reassign
string operator_id      # for reassign
string id               # any text; the Receipt repeats it
