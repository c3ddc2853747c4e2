# An earlier request, and what was done about it.
builtin_interfaces/Time stamp
string task_type
string reason
string operator_id      # who helped last; empty if nobody did
string done             # for people to read, such as "Answered: Wait"
string[] notes          # each as "OPERATOR: NOTE"
