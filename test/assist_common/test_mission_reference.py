"""The manual's tables of mission and study keys, against the code."""

import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from assist_common.mission.model import Mission
from assist_study.protocol.model import Study

DOCS = Path(__file__).parents[2] / "docs"
TABLES = {  # Each section's page and heading. The others are described in prose.
    ("mission.md", "Top level"): ["Mission"],
    ("mission.md", "`sites`"): ["FleetSite"],
    ("mission.md", "`rovers`"): ["Rover", "Camera"],
    ("mission.md", "`operators`"): ["Operator"],
    ("mission.md", "`help`"): ["HelpSettings"],
    ("arm.md", "The arm's keys"): ["Arm", "Gripper"],
    ("study.md", "The study file"): ["Study", "Question"],
    ("outputs.md", "The bag"): ["RecordSettings"],
    ("tasks.md", "Goals in the mission file"): ["SubtaskSettings"],
    ("tasks.md", "Simulated operators"): ["SimulatedSettings"],
}


def sections(kind):
    inner = get_args(kind)
    if is_dataclass(kind):
        yield kind.__name__, kind
        inner = get_type_hints(kind).values()
    for each in inner:
        yield from sections(each)


SECTIONS = dict([*sections(Mission), *sections(Study)])


@pytest.mark.parametrize(("page", "heading"), TABLES)
def test_a_table_has_the_keys_and_the_defaults_of_its_section(page, heading):
    text = (DOCS / page).read_text(encoding="utf-8").split(f"\n## {heading}\n")[1]
    rows = re.findall(r"^\| (`.*?) \|(.*?)\|", text.partition("\n## ")[0], re.MULTILINE)
    shown = {key: default for keys, default in rows for key in re.findall(r"(\w+)`", keys)}
    keys = [key for name in TABLES[page, heading] for key in fields(SECTIONS[name])]
    assert shown.keys() == {key.name for key in keys}
    for key in keys:
        if isinstance(key.default, int | float):
            default = str(key.default).lower().removesuffix(".0")
            assert shown[key.name].strip(" `") == default, key.name


def test_every_other_key_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    keys = {key.name for section in SECTIONS.values() for key in fields(section)}
    assert not [key for key in keys if not re.search(rf"[`.]{key}`|\b{key}:\s", manual)]
