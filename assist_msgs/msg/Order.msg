# An intervention by the supervisor, or an operator's stop button.
builtin_interfaces/Time stamp
string sender
string action           # pause, unpause, stop, resume or reassign
string rover            # for stop and resume; empty means all
string request_id       # for reassign
string operator_id      # for reassign
