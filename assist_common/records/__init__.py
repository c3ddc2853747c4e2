"""The messages of assist_msgs as plain values, so that logic needs no ROS.

Fields and their meaning are those of `assist_msgs/msg`, but `stamp` is `stamp_s`, on the mission
clock, and `operator_id` is `operator`.
"""

from assist_common.records.control import *  # noqa: F403
from assist_common.records.help import *  # noqa: F403
from assist_common.records.link import *  # noqa: F403
from assist_common.records.paths import *  # noqa: F403
from assist_common.records.stops import *  # noqa: F403
from assist_common.records.study import *  # noqa: F403
from assist_common.records.team import *  # noqa: F403
from assist_common.records.work import *  # noqa: F403
from assist_common.states import Ending

FORMAT_VERSION = 2
AUTONOMY = "autonomy"
SCORED_ENDINGS = frozenset({Ending.RECOVERED, Ending.INCOMPLETE})
