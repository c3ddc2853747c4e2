# An operator's heartbeat, twice a second.
builtin_interfaces/Time stamp
string operator_id
bool available
string[] sites          # those that the person is limited to; empty means all
