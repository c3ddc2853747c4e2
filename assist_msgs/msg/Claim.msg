# A console's claim to an operator's seat, twice a second. Only one console holds a seat.
builtin_interfaces/Time stamp
string operator_id
string console          # a new value at each start of a console
uint64 turn             # the highest holds the seat; a console that takes over claims one more
