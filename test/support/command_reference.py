"""Makes docs/commands.md: ./assist setup --exec python test/support/command_reference.py"""

import argparse
from importlib import import_module
from pathlib import Path

from assist_bringup.cli import COMMANDS

PAGE = Path(__file__).resolve().parents[2] / "docs" / "commands.md"
HEAD = """\
# Commands

<!-- Made from the parsers: ./assist setup --exec python test/support/command_reference.py -->

This page lists every command and its options, as `assist COMMAND --help` does. In a checkout of the
repository, write `./assist` for `assist`. The arguments of `ros2 launch` are in
[ROS 2 Humble](humble.md).

A command that is given bad input exits with status 2, and says what is wrong, where, and how to
mend it. With `--json`, it prints nothing but JSON on standard output.

| Command | Does |
|---|---|
"""


def arguments_of(name):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"assist_bringup.commands.{name}").add_arguments(parser)
    return [action for action in parser._actions if action.help != argparse.SUPPRESS]


def spelling(action):
    word = action.metavar or "/".join(map(str, action.choices or [action.dest.upper()]))
    word = " ".join(word) if isinstance(word, tuple) else word
    forms = {0: "", "?": f"[{word}]", "*": f"[{word} ...]", "+": f"{word} ...", "...": "..."}
    return f"{', '.join(action.option_strings)} {forms.get(action.nargs, word)}".strip()


def section(name):
    actions = arguments_of(name)
    needed = [spelling(a) for a in actions if a.required or not a.option_strings]
    usage = " ".join(["assist", name, *needed, *["[OPTIONS]"] * (len(needed) < len(actions))])
    cells = [(f"`{spelling(a)}`", (a.help or "") % vars(a)) for a in actions]
    rows = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in cells]
    return f"\n## {name}\n\n`{usage}`\n\n| Argument | Meaning |\n|---|---|\n{''.join(rows)}"


def page():
    index = [f"| [`{name}`](#{name}) | {summary} |\n" for name, summary in COMMANDS.items()]
    return "".join([HEAD, *index, *map(section, COMMANDS)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
