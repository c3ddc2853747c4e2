"""The `assist` command."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from assist_common import __version__
from assist_common.errors import AssistError

COMMANDS = {
    "run": "run a mission live",
    "serve": "run a mission as a service, which carries on after any stop",
    "gateway": "take agents for a service, on a further machine",
    "stop": "stop one robot or all, as the supervisor",
    "release": "lift a robot's stop, or STOP ALL",
    "backup": "copy a service's folder into one file, while it runs",
    "restore": "make a service's folder from a backup",
    "user": "add, list, change or remove those who may sign in with a browser",
    "robot": "add, list or revoke the robots that come by agent, or rotate a credential",
    "agent": "run on a robot, and join it to a service over any network",
    "check": "check a mission or study file, and start nothing",
    "console": "join a running mission as an operator or the supervisor",
    "study": "run a study with one subject, or with one team",
    "erase": "erase one person from a service, or one subject from a study",
    "evaluate": "compare policies on a table",
    "synthesize": "make a table of simulated operators",
    "report": "write the report of a run, or of a service while it runs",
    "export": "turn runs, bags and sittings into a table",
    "convert": "copy an older bag into one that is safe to play",
    "analyze": "answer the paper's questions from a table",
    "power": "estimate how many subjects a study needs",
    "staff": "estimate how many operators a fleet needs",
    "replay": "reproduce a run's decisions, or estimate other policies from it",
    "learn": "train an apprentice from people's recoveries",
    "physio": "check a physiological recording",
    "join": "fill a study's table from recordings made on a device",
    "terrain": "make a site from an elevation model",
    "setup": "prepare the runtime",
    "doctor": "check this machine",
    "test": "lint, check types and run the tests of a checkout",
}
_BATCH = ("evaluate", "physio", "staff")  # They load large libraries, compute, and end.


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may hold letters that the locale lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Our matrices are small, so more BLAS threads only spin. It must be set before numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments and arguments[0] in _BATCH:
        gc.set_threshold(50_000)  # Or a fifth of each import goes on looking for garbage.
        atexit.register(gc.freeze)  # And as much again at the end.
    parser = argparse.ArgumentParser(
        prog="assist", description="When a robot fails, ask the right person for help."
    )
    parser.add_argument("--version", action="version", version=f"assist {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if arguments[:1] == [name]:  # Only the command in use pays for its imports.
                module = import_module(f"assist_bringup.commands.{name}")
                module.add_arguments(command)
                command.set_defaults(run=module.run)
        args = parser.parse_args(arguments)
        return int(args.run(args))
    except AssistError as error:
        print(f"assist: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As after `| head`. Python would try to flush again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
