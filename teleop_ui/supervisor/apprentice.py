"""The apprentice on the supervisor's screen: its record, and what it may do by itself."""

from collections.abc import Sequence

from assist_common.mission.apprentice import APPRENTICE
from assist_common.records import Board, Roster, Trust
from assist_common.states import Action
from teleop_ui import words
from teleop_ui.screen.parts import Button, Cell, Group, Text, column

MAX_SHOWN = 4  # Task types of one robot.


def cells(roster: Roster, board: Board) -> tuple[Cell, Cell]:
    """The start of its row in the table of operators."""
    helping = any(ticket.operator == APPRENTICE for ticket in board.tickets)
    alone = sum(each.alone for each in roster.trust)
    about = Cell("Apprentice", f"{words.count(alone, 'path')} by itself")
    if helping:
        return about, Cell("▶ helping", _record(roster.trust), "info")
    return about, Cell("● free", _record(roster.trust), "good")


def leave(roster: Roster, robot: str) -> Group | None:
    """For a real robot, each task type that the apprentice has a record with."""
    real = any(each.id == robot and not each.simulated for each in roster.robots)
    own = [each for each in roster.trust if each.rover == robot] if real else []
    own.sort(key=lambda each: (not each.allowed, -each.approved))
    shown = [_leave(number, each) for number, each in enumerate(own[:MAX_SHOWN])]
    return column("apprentice", *shown) if shown and roster.has_apprentice else None


def _leave(number: int, trust: Trust) -> Group:
    values = trust.rover, trust.task_type
    now, button = (
        "only suggests",
        Button(Action.ALLOW_APPRENTICE, "Let it act by itself", values=values),
    )
    if trust.allowed:
        now, button = (
            "acts by itself",
            Button(Action.FORBID_APPRENTICE, "Let it only suggest", values=values),
        )
    text = f"On {words.spoken(trust.task_type)} the apprentice {now}: {_record([trust])}."
    return column(f"task_{number}", Text(text), button)


def _record(trust: Sequence[Trust]) -> str:
    paths = sum(each.alone + each.approved for each in trust)
    return f"{sum(each.successes for each in trust)} of {paths} worked" if paths else "no path yet"
