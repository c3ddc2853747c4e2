"""`assist setup`"""

import argparse
import os

from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--core",
        action="store_true",
        help="only what a service for real robots needs: no Gazebo, Qt or test tools",
    )
    parser.add_argument(
        "--exec",
        nargs=argparse.REMAINDER,
        dest="command",
        help="then run the rest of the line in the runtime, such as: --exec python my_robot.py",
    )


def run(args: argparse.Namespace) -> int:
    runtime = prepare_runtime(core_only=args.core)
    if args.command:
        try:
            os.execvpe(args.command[0], args.command, runtime.environment())
        except OSError as error:
            raise InputError(f"--exec: cannot run {args.command[0]}: {error.strerror}") from None
    print(f"The runtime is ready in {runtime.prefix}")
    return 0
