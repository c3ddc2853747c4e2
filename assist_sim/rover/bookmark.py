"""The executive's plan on disk, from which it resumes after a restart."""

import json
from dataclasses import asdict
from pathlib import Path

from assist_common.convert import from_mapping
from assist_common.errors import InputError
from assist_common.records import Plan

VERSION = 1


def write_bookmark(path: Path, plan: Plan) -> None:
    """Replace the file in one step, so that a kill leaves the old plan or the new."""
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps({"version": VERSION, "plan": asdict(plan)}), encoding="utf-8")
    draft.replace(path)


def read_bookmark(path: Path) -> Plan | None:
    cure = "remove it to start the mission again"
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise InputError(f"{path}: written by a newer release; upgrade assist, or {cure}")
        return from_mapping(Plan, stored["plan"])
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a saved plan ({error}); {cure}") from None
