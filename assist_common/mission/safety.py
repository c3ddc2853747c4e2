"""What a mission must not be, to be run. A stored one that is only read may be."""

from assist_common.errors import InputError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import Mission
from assist_common.stops.rules import SUPERVISOR


def refuse_unsafe(mission: Mission) -> None:
    for operator in mission.operators:
        if operator.id.casefold() == SUPERVISOR:
            raise InputError(
                f"operators: the id {operator.id} could lift anybody's stop; choose another"
            )
        if operator.id.casefold() == APPRENTICE:
            raise InputError(f"operators: the id {operator.id} is the apprentice's; choose another")
    users: dict[str, str] = {}
    for rover in mission.rovers:
        named = {"cmd_vel_topic": rover.cmd_vel, "autonomy_topic": rover.autonomy_topic}
        if arm := rover.arm:
            named |= {"arm.twist_topic": arm.twist_topic, "arm.autonomy_topic": arm.autonomy_topic}
            named["arm.gripper"] = (arm.gripper.action or arm.gripper.topic) if arm.gripper else ""
            named["arm.joint_states_topic"] = arm.joint_states_topic
        for key, topic in named.items():
            user = f"the {key} of {rover.id}"
            if topic and (first := users.setdefault(topic.strip("/"), user)) != user:
                raise InputError(
                    f"rovers: {topic} is both {first} and {user}, so one robot's commands would "
                    f"move the other; give each its own, such as /{rover.id}/{topic.split('/')[-1]}"
                )
