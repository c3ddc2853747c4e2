"""Read and write mission files."""

from dataclasses import fields
from pathlib import Path

import yaml

from assist_common.durable import replace_file
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.resources import resource
from assist_common.settings import unparse
from assist_common.yaml_file import read_settings


def default_mission_path() -> Path:
    return resource("config", "mars_site.yaml")


def read_mission(path: Path) -> Mission:
    return read_settings(Mission, path)


def given_keys(rover: Rover) -> dict[str, object]:
    """Those that differ from their defaults."""
    values = ((field, getattr(rover, field.name)) for field in fields(rover))
    return {field.name: unparse(value) for field, value in values if value != field.default}


def write_mission(mission: Mission, path: Path) -> None:
    """Write every setting out, with absolute paths, for the nodes of one run to share.

    It may hold a webhook's secret address. An unchanged file is left alone, so that a service can
    start on a full disk.
    """
    # A robot that comes by agent has its settings there, and a fleet's would pass the file's limit.
    rovers = [given_keys(each) if each.remote else unparse(each) for each in mission.rovers]
    text = yaml.safe_dump(
        unparse(mission) | {"rovers": rovers}, sort_keys=False, allow_unicode=True
    ).encode()
    if not (path.exists() and path.read_bytes() == text):
        replace_file(path, text, 0o600)
