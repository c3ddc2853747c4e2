# A request was not taken, and will get no Outcome. Each repeat of it is answered again.
builtin_interfaces/Time stamp
string request_id
string rover
string reason           # for people to read
string code             # one of the constants below

string UNKNOWN_ROBOT=unknown_robot
string INVALID=invalid
string TOO_MANY=too_many
