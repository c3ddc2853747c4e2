"""The survey's case of each function of docs/python.md. Run as `survey_python.py NAME INPUT SCALE`.

The time is of the call alone, and the memory of the whole process.
"""

import json
import resource
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

FUNCTIONS: dict[str, tuple[str, Callable[[Any, str, int], object]]] = {  # With their inputs.
    "read": ("table", lambda api, path, _: api.read(path)),
    "synthesize": ("table", lambda api, _, scale: api.synthesize(events=150 * scale)),
    "analyze": ("table", lambda api, path, _: api.analyze(path)),
    "evaluate": (
        "table",
        lambda api, path, _: api.evaluate(path, ["adaptive"], team_sizes=[3], teams=5, workers=1),
    ),
    "replay": ("run", lambda api, path, _: api.replay(path, ["linucb"])),
}

if __name__ == "__main__":
    from assist_study import api

    warnings.simplefilter("ignore")
    name, path, scale = sys.argv[1:]
    start_s = time.process_time()
    FUNCTIONS[name][1](api, path, int(scale))
    time_s, usage = time.process_time() - start_s, resource.getrusage(resource.RUSAGE_SELF)
    print(json.dumps([f"api.{name}", [time_s, usage.ru_maxrss / 1024]]))
