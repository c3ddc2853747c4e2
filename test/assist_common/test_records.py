import re
from dataclasses import asdict, fields, is_dataclass
from typing import get_args, get_type_hints

import pytest

from assist_common import records
from assist_common.convert import from_mapping, message_field
from assist_common.resources import resource
from assist_common.states import Ending, RefusalCode

SCALARS = {"string": str, "float64": float, "bool": bool, "uint32": int, "uint64": int}
SPECIAL = {"builtin_interfaces/Time": float, "uint8[]": bytes}
KINDS = [kind for kind in vars(records).values() if is_dataclass(kind)]


def python_type(name):
    if name in SPECIAL:
        return SPECIAL[name]
    if name.endswith("[]"):
        return tuple[python_type(name[:-2]), ...]
    return SCALARS.get(name) or getattr(records, name)


def example(kind):
    if is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{field.name: example(hints[field.name]) for field in fields(kind)})
    if get_args(kind):
        return (example(get_args(kind)[0]),) * 2
    return {str: "é", float: 1.5, bool: True, int: 3, bytes: b"\0\xff"}[kind]


def test_each_message_has_a_record_with_the_same_fields():
    messages = {}
    for path in resource("assist_msgs", "msg").glob("*.msg"):
        lines = (line.partition("#")[0].split() for line in path.read_text().splitlines())
        messages[path.stem] = {
            words[1]: python_type(words[0]) for words in lines if words and "=" not in words[1]
        }
    assert messages == {
        kind.__name__: {message_field(name): hint for name, hint in get_type_hints(kind).items()}
        for kind in KINDS
    }


@pytest.mark.parametrize(
    ("message", "codes"),
    [("Outcome", set(Ending) - {Ending.REFUSED}), ("Refusal", set(RefusalCode))],
)
def test_a_messages_constants_are_our_codes(message, codes):
    text = resource("assist_msgs", "msg", f"{message}.msg").read_text()
    assert dict(re.findall(r"^string (\w+)=(\w+)", text, re.M)) == {c.name: c.value for c in codes}


@pytest.mark.parametrize("kind", KINDS)
def test_a_record_survives_a_mapping(kind):
    assert from_mapping(kind, asdict(example(kind))) == example(kind)


def test_records_survive_real_serialisation():
    serialization = pytest.importorskip("rclpy.serialization", reason="needs ROS")
    from assist_common.convert import from_message
    from assist_common.ros.cdr import serialize
    from assist_common.ros.messages import message_type
    from assist_common.topics import Delivery, Topic

    for kind in KINDS:
        topic = Topic("any", f"assist_msgs/msg/{kind.__name__}", Delivery.EVENTS, record=kind)
        data = serialize(topic, example(kind))
        received = serialization.deserialize_message(data, message_type(topic.type_name))
        assert from_message(kind, received) == example(kind)
