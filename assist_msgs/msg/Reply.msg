# An operator's answer. Send it again until the Board shows its effect.
builtin_interfaces/Time stamp
string operator_id
uint64 lease_id         # for continue: the Briefing's step
string answer           # accept, decline, finish, continue, or an Item's option
