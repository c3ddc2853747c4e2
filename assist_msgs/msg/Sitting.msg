# A study's sitting, for its experimenter. Latched, and repeated each second.
builtin_interfaces/Time stamp
string[] subjects
string phase            # as in Briefing
bool paused             # once the trial in hand has ended
uint32 trials_done
uint32 trials
uint32 block            # from 1; 0 outside the blocks
string policy
uint32[] redoable       # the numbers of the finished trials that can be done again
Event[] log             # the latest notes, pauses and trials
