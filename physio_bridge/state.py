"""What the bridge keeps in the run's folder, to carry on after a restart."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from assist_common.durable import replace_file
from assist_common.errors import InputError
from assist_common.settings import parse
from physio_bridge.baseline import Resting

FILE_NAME, VERSION = "physio_state.json", 2


@dataclass(frozen=True)
class State:
    started_s: float  # On the mission clock; recordings play from then.
    baselines: dict[str, Resting] = field(default_factory=dict)
    version: int = VERSION


def read_state(path: Path) -> State | None:
    try:
        content = json.loads(path.read_bytes())
        if content["version"] > VERSION:
            raise InputError("written by a newer release")
        if content["version"] == 1:  # Its baselines have no date.
            for resting in content.get("baselines", {}).values():
                resting["unix_s"] = path.stat().st_mtime
        return parse(State, content)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, AttributeError, LookupError, TypeError, InputError) as error:
        raise InputError(f"{path}: cannot be read ({error}); move it away") from None


def write_state(state: State, path: Path) -> None:
    replace_file(path, json.dumps(asdict(state), indent=1).encode(), 0o600)
