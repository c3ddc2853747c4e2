# Some of one gateway's links. A change is told at once, and a link that is up every 2 s.
# Take one that has not been told of for 5 s to be down.
builtin_interfaces/Time stamp
Link[] links
