"""Message definitions as bags store them, rebuilt from the message classes themselves."""

import re
from collections.abc import Callable, Mapping

_PRIMITIVES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}


def message_definition(type_name: str, fields_of: Callable[[str], Mapping[str, str]]) -> str:
    """The type and all that it contains, in the `ros2msg` encoding, without constants.

    `fields_of` gives what a message class's `get_fields_and_field_types` does.
    """
    names = [type_name.replace("/msg/", "/")]
    sections: list[str] = []
    for name in names:  # Grows as nested types turn up.
        lines = [f"{'=' * 80}\nMSG: {name}"] if sections else []
        for field, kind in fields_of(name.replace("/", "/msg/")).items():
            sequence = re.fullmatch(r"sequence<(.+?)(, \d+)?>", kind)
            item, bracket, size = (f"{sequence[1]}[]" if sequence else kind).partition("[")
            item = re.sub(r"<\d+>", "", item)  # A bound does not change the bytes.
            lines.append(f"{_PRIMITIVES.get(item, item)}{bracket}{size} {field}")
            if "/" in item and item not in names:
                names.append(item)
        sections.append("\n".join(lines) + "\n")
    return "".join(sections)
