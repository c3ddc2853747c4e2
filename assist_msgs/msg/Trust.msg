# The apprentice's record with one robot and task type.
string rover
string task_type
bool allowed            # it may move the robot with nobody's approval
uint32 alone            # paths that it sent by itself
uint32 approved         # paths of its own that an operator sent
uint32 successes        # of both
