"""Times every command, function, page and route, on a usual input and on one ten times as large.

It prints the slowest first, and then whatever the product has that no case here covers.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from assist_bringup.cli import COMMANDS
from survey_commands import CASES, Cost, Inputs, bare_cost, cost_of
from survey_python import FUNCTIONS

HERE = Path(__file__).resolve().parent
SCALES = (1, 10)
MOST_GROWTH = 12.0
NOISE_S = 0.05
MOST_SILENCE_S = 2.0
Found = Iterator[tuple[str, Cost | None]]  # Each name, with None if there is no case for it.
Wanted = Callable[[str], object]


def commands(inputs: Inputs, wanted: Wanted) -> Found:
    for name in COMMANDS.keys() - {name.split()[0] for name in CASES}:
        yield f"assist {name}", None
    for name, case in CASES.items():
        if wanted(f"assist {name}"):
            yield f"assist {name}", cost_of(case, inputs)


def functions(inputs: Inputs, wanted: Wanted) -> Found:
    manual = (HERE.parent / "docs" / "python.md").read_text(encoding="utf-8")
    for name in re.findall(r"^\| `(\w+)\(", manual, re.MULTILINE):
        if name not in FUNCTIONS:
            yield f"api.{name}", None
        elif wanted(f"api.{name}"):
            yield from _ask("survey_python.py", name, inputs[FUNCTIONS[name][0]], inputs.scale)


def web(inputs: Inputs, wanted: Wanted) -> Found:
    if wanted("web"):
        yield from _ask("survey_web.py", inputs["service"])


def _ask(script: str, *arguments: object) -> Found:
    """This process stays small, since a child's peak memory begins at its parent's."""
    lines = subprocess.check_output([sys.executable, HERE / script, *map(str, arguments)])
    for name, cost in map(json.loads, lines.splitlines()):
        yield name, cost and Cost(*cost)


def row(name: str, usual: Cost, large: Cost) -> str:
    growth = large.time_s / usual.time_s
    remarks = [usual.fault or large.fault]
    remarks += (
        ["grows faster than its input"] if growth > MOST_GROWTH and large.time_s > NOISE_S else []
    )
    remarks += [f"silent for {large.silent_s:.0f} s"] if large.silent_s > MOST_SILENCE_S else []
    return (
        f"{name:44.44}{usual.time_s:8.3f}{large.time_s:9.3f}{growth:8.1f}"
        f"{usual.peak_mb:8.0f}{large.peak_mb:8.0f}  {'; '.join(filter(None, remarks))}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("only", nargs="?", default="", help="a pattern, such as 'report|api.read|web'")
    add("--skip", default="$^", help="a pattern of what to leave out")
    add("--folder", type=Path, help="keeps the inputs, which are slow to make")
    args = parser.parse_args()
    os.environ["PYTHONPATH"] = os.pathsep.join(
        [str(HERE.parent), str(HERE.parent / "test"), os.environ.get("PYTHONPATH", "")]
    )

    def wanted(name: str) -> object:
        return re.search(args.only, name) and not re.search(args.skip, name)

    costs: dict[str, list[Cost]] = {}
    lacking = set()
    with TemporaryDirectory() as scratch:
        for scale in SCALES:
            inputs = Inputs((args.folder or Path(scratch)).resolve() / str(scale), scale)
            for survey in (commands, functions, web):
                for name, cost in survey(inputs, wanted):
                    if cost:
                        costs.setdefault(name, []).append(cost)
                        print(
                            f"{scale:2} times: {name}, {cost.time_s:.3f} s {cost.fault}",
                            file=sys.stderr,
                        )
                    else:
                        lacking.add(name)
    print(f"CPU time and peak memory. A bare interpreter takes {bare_cost().time_s:.3f} s.")
    print(f"{'':44}{'usual, s':>8}{'x10, s':>9}{'growth':>8}{'MB':>8}{'x10, MB':>8}")
    for name, both in sorted(costs.items(), key=lambda item: -item[1][-1].time_s):
        print(row(name, *both))
    print(f"No case: {', '.join(sorted(lacking))}")
    return int(any(cost.fault for both in costs.values() for cost in both))


if __name__ == "__main__":
    sys.exit(main())
