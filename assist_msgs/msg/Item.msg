# The options of a Briefing that asks something. A Reply to its step answers "option N", from 0.
uint64 step             # the Briefing's
string[] options
string low              # for a scale, the words at its two ends
string high
