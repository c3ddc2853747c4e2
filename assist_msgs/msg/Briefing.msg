# What a study shows its subject, and the distractor rates in force. Latched.
builtin_interfaces/Time stamp
uint64 step             # a Reply of continue names this
string phase            # consent, instructions, baseline, practice, trial, questionnaire, break or done
string text
bool can_continue
uint32 trials_done
uint32 trials
float64 lambda_a
float64 lambda_w
string[] options        # if it asks something
string low              # for a scale, the words at its two ends
string high
