"""`assist test`"""

import argparse
import subprocess

from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.errors import InputError
from assist_common.resources import resource
from assist_common.terminal import say

_CHECKS = ("ruff check", "ruff format --check", "mypy", "lint-imports")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tests",
        nargs="*",
        metavar="TEST",
        help="run only these tests, without the other checks; pytest's options go after --",
    )


def run(args: argparse.Namespace) -> int:
    checkout = resource()
    if not (checkout / "test").is_dir():
        raise InputError("the tests are not installed; run ./assist test in a checkout")
    environment = prepare_runtime().environment()
    commands = [] if args.tests else [check.split() for check in _CHECKS]
    failed = []
    for command in [*commands, ["pytest", *args.tests]]:
        say(" ".join(command))
        if subprocess.run(
            command, env=environment, cwd=None if args.tests else checkout
        ).returncode:
            failed.append(" ".join(command))
    if failed:
        say(f"failed: {', '.join(failed)}")
    return int(bool(failed))
