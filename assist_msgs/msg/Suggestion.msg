# Help that is filled in for a request, for an operator to approve. Send it again while the request
# is queued. With no path, choice or point, its source has nothing to suggest.
builtin_interfaces/Time stamp
string request_id
string rover
string source           # apprentice or memory; empty on a Ticket that has none
string why              # for people to read
DrawnPath path          # from where the robot stands; its token and echo_s are not used
string choice
float64[] point         # x, y in metres in the map frame
