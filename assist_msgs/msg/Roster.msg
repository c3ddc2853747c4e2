# The team and the robots. Latched, and repeated every second.
builtin_interfaces/Time stamp
Member[] operators
string[] rovers
RoverInfo[] robots      # in the order of rovers
SiteInfo[] sites
bool has_apprentice
Trust[] trust
