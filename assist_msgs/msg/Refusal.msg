# A request was not taken, and will get no Outcome. Each repeat of it is answered again.
builtin_interfaces/Time stamp
string request_id
string rover
string reason           # for people to read
