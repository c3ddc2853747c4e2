# Lifts the stops that it names, and no later one. Send it again until Stops shows them lifted.
builtin_interfaces/Time stamp
string sender           # the stops' owner, or supervisor
Stop[] stops
string name             # of the person, where a supervisor has signed in
