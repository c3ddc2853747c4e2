# A robot needs help, or has a question. Send it again, unchanged, whenever it is not on the Board
# and neither its Reply, its final Outcome nor a Refusal has come.
builtin_interfaces/Time stamp
string id               # unique among this robot's requests
string rover
string task_type
float64 difficulty      # higher is harder; the Mars tasks use 1, 2 and 3
string reason           # for people to read; for a question, its text
float64[] goal          # x, y in metres in the map frame; empty when the task has no place
float64[] position      # x, y where the robot gave up; may be empty
string subtask_id
string failure          # the detector's name, such as no_progress
float64 priority        # multiplies the rover's own priority; 0 means 1
string kind             # drive, choice or point; empty means choice if there are choices, else drive
string[] choices        # for choice: 2 to 9
uint8[] picture         # JPEG or PNG, up to 1 MB; may be empty, and is left off the Board
# Unless scores_later, the robot stays held after the hand-back, for up to 30 s, until it has sent its
# Score. With it, and for any question, the Reply frees the robot.
bool scores_later
float64 score_within_s  # how long to wait then for a Score; 0 if none will come
string[] modes          # those that would serve a drive, the preferred first: drive, path or arm
string site             # filled in by the selector
string opened_by        # who took control; empty if the robot asked
