# A supervisor's instruction. The selector answers it with a Receipt. To stop a robot, send a Stop.
builtin_interfaces/Time stamp
string sender
string action           # pause, unpause, reassign, take_control or give_back
# For the site memory of the map that rover is on: keep_out, forget (a Spot's id in request_id) or forget_all.
string rover            # for take_control and give_back; else filled in by the selector
string request_id       # for reassign
string operator_id      # for reassign; for take_control, who takes it, or empty to have it offered
string id               # any text; the Receipt repeats it
string reason           # for take_control
string name             # the sender's, for people to read
string task_type        # with rover, for allow_apprentice and forbid_apprentice
float64[] point         # x, y and radius in metres, for keep_out
