# Something to keep with a study: what happened in a side task, or what the experimenter did.
builtin_interfaces/Time stamp
string operator_id      # the subject, or the experimenter
string kind             # docs/study.md lists them
string text
float64 value
