"""Words for the terminal."""

import sys


def say(text: str) -> None:
    print(f"assist: {text}", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """A robot's words must not act as terminal escapes or forge a line."""
    return "".join(char if char.isprintable() else " " for char in text)
