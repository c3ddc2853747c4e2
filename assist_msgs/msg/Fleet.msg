# The mission's robots. Latched, and sent again when the mission is reloaded.
builtin_interfaces/Time stamp
RoverInfo[] rovers
