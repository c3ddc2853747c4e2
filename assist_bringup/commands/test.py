"""`assist test`"""

import argparse
import signal
import subprocess
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.errors import InputError
from assist_common.resources import resource
from assist_common.terminal import say

_LIVE = "pytest test/live --durations=10"
_LOGIC = "pytest --ignore test/live --durations=10"
_CHECKS = ("ruff check", "ruff format --check", "mypy", "lint-imports", _LOGIC)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tests",
        nargs="*",
        metavar="TEST",
        help="run only these tests, without the other checks; pytest's options go after --",
    )


def run(args: argparse.Namespace) -> int:
    if not resource("test").is_dir():
        raise InputError("the tests are not installed; run ./assist test in a checkout")
    environment = prepare_runtime().environment()
    if args.tests:
        return 1 if subprocess.run(["pytest", *args.tests], env=environment).returncode else 0
    with ThreadPoolExecutor(1) as beside:
        checks = beside.submit(list, _run_checks(environment))
        say(f"{_LIVE}; the other checks run beside it, and print afterwards")
        live = subprocess.run(_LIVE.split(), env=environment, cwd=resource())
    failed = [_LIVE] if live.returncode else []
    for check in checks.result():
        say(command := " ".join(check.args))
        print(check.stdout, end="", flush=True)
        failed += [command] if check.returncode else []
    if failed:
        say(f"failed: {', '.join(failed)}")
    return 1 if failed else 0


def _run_checks(environment: Mapping[str, str]) -> Iterator[subprocess.CompletedProcess[str]]:
    for command in _CHECKS:
        check = subprocess.run(
            command.split(),
            env=environment,
            cwd=resource(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        yield check
        if check.returncode == -signal.SIGINT:
            return
