# How an offer or a request ended.
builtin_interfaces/Time stamp
uint64 id               # counts from 1; a repeat of an id is the same outcome
string request_id
uint64 decision_id      # 0 when the request ended with no offer open
string rover
string task_type
string operator_id
bool simulated
string ending           # one of the constants below; only the first two have a score of the robot's
bool final              # the request is closed; otherwise it goes back to the queue
float64 score           # 0 to 1; if unscored, what the robot implied by asking again or not
float64 duration_s      # from the offer
float64 pickup_s        # from the offer to its acceptance or end
float64 charged_s       # the duration that the reward divides by
float64 reward          # score / charged_s
uint64 lesson           # its place, from 1, in the order of learning; 0 when not learned from
Reply reply             # the operator's last, if this ends with one
string mode             # the one in use at the end; empty if no offer was open
string site             # the robot's
float64 free_s          # the part of duration_s in which the operator was free, as a path ran
string source           # of the suggestion that the last path or the answer was; else empty

string RECOVERED=recovered
string INCOMPLETE=incomplete
string UNSCORED=unscored
string DECLINED=declined
string TIMEOUT=timeout
string PASSED=passed
string ON_SITE=on_site
string LOST=lost
string REVOKED=revoked
string WITHDRAWN=withdrawn
string EXPIRED=expired
