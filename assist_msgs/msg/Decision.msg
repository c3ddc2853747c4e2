# An offer of one request to one operator. Its id becomes the lease id on acceptance.
builtin_interfaces/Time stamp
uint64 id               # counts from 1; a repeat of an id is the same decision
string request_id
string rover
string task_type
float64 difficulty
string operator_id
bool simulated          # the chosen operator is a simulation
string policy
string method           # policy, joint, welcome, override, fallback or apprentice
string why
Candidate[] candidates
uint64 lessons          # how many outcomes of this run the policy had learned from
uint64 batch            # id of the first decision of those made together
uint32 batch_size
float64 weight          # the request's weight in a joint assignment
string mode             # drive, path, arm, choice or point
