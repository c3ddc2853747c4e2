# The selector's answer to each Instruction, and to each Stop or Release that it refuses.
builtin_interfaces/Time stamp
string id               # the Instruction's, or ORIGIN/NUMBER of a Stop; empty for a Release
string sender           # of what is answered
string action           # pause, unpause, reassign, stop or release
string refusal          # why it was not done, for people to read; empty if it was done
