"""What a screen is made of. A painter shows these, reports input on them, and decides nothing.

qt/widgets/parts.py and web/static/paint.js each have one painter for each kind of part.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from teleop_ui.screen.pane import Pane
from teleop_ui.words import Tone


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["title", "heading", "large", "strong", "muted", "aside", "code"] = "muted"
    name: str = ""
    share: int = 0  # Of the spare room in its group.


@dataclass(frozen=True)
class Button:
    """It sends its `action`, with its `values`, then those that it `takes` and `reads`."""

    action: str
    text: str
    key: str = ""
    tone: Tone = "plain"
    enabled: bool = True
    lit: bool | None = None  # Held, chosen or switched on. None if it cannot be.
    acts: Literal["click", "press", "hold"] = "click"
    aim: str = ""  # Changes with what it acts on, and it then counts as a new button.
    values: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()  # It is disabled until each has a choice.
    reads: tuple[str, ...] = ()  # Fields. It is disabled until each has text.

    @property
    def name(self) -> str:
        return self.action


@dataclass(frozen=True)
class Field:
    """The person's text stays in it. It begins again with `text` when `about` changes."""

    name: str
    label: str
    most: int  # Characters.
    text: str = ""
    about: str = ""


@dataclass(frozen=True)
class Menu:
    """A choice is kept by its id, so a list that shifts cannot change it."""

    name: str
    label: str
    options: tuple["Option", ...]
    blank: str = ""  # What it says with no choice made, if not its label.


@dataclass(frozen=True)
class Option:
    id: str
    text: str


@dataclass(frozen=True)
class Bar:
    filled: float
    name: str = "bar"


@dataclass(frozen=True)
class Line:
    """One entry of a list."""

    sign: str
    text: str
    aside: str = ""
    tone: Tone = "plain"
    heading: bool = False
    rover: str = ""  # A click on the line filters by it.
    release: str = ""  # The key of a stop or an alert, for the list's button.
    minor: bool = False


@dataclass(frozen=True)
class Lines:
    lines: tuple[Line, ...]
    when_empty: str
    button: Button | None = None  # Beside each line that has a `release`, with that as its value.
    name: str = "lines"


@dataclass(frozen=True)
class Cell:
    text: str
    below: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Table:
    heads: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    when_empty: str = ""
    name: str = "table"


@dataclass(frozen=True)
class Group:
    """Names are unique among its parts. A narrow page may arrange the named groups anew."""

    name: str
    layout: Literal["row", "column", "grid"]
    parts: tuple["Part", ...]
    share: int = 0
    card: bool = False
    title: str = ""
    aside: str = ""
    tone: Tone = "plain"
    columns: int = 3  # Of a grid.
    width_px: int = 0  # Fixed, if given.
    wraps: bool = False  # A row that is short of room goes on below.
    roomy: bool = False  # It has wide margins.


@dataclass(frozen=True)
class Banner:
    tone: Tone
    sign: str
    title: str
    detail: str
    actions: Group
    clock: str
    share: float  # Of the time allowed.
    alarm: bool


Part = Text | Button | Field | Menu | Bar | Lines | Table | Pane | Group


def present(*parts: Part | None) -> tuple[Part, ...]:
    return tuple(part for part in parts if part is not None)


def row(name: str, *parts: Part | None, share: int = 0) -> Group:
    return Group(name, "row", present(*parts), share)


def column(name: str, *parts: Part | None, share: int = 0) -> Group:
    return Group(name, "column", present(*parts), share)


def card(
    name: str,
    title: str,
    *parts: Part | None,
    aside: str = "",
    tone: Tone = "plain",
    share: int = 1,
) -> Group:
    return Group(name, "column", present(*parts), share, True, title, aside, tone)


def within(part: Part) -> Iterator[Part]:
    """The part, and all that it holds."""
    yield part
    for each in part.parts if isinstance(part, Group) else ():
        yield from within(each)


def altered(group: Group, alter: Callable[[Part], Part]) -> Group:
    """With each part but the groups passed through `alter`."""
    parts = (altered(p, alter) if isinstance(p, Group) else alter(p) for p in group.parts)
    return replace(group, parts=tuple(parts))
