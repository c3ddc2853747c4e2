"""What a subject is asked: consent, NASA-TLX and a lab's own questionnaires."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from assist_common.errors import InputError
from assist_common.settings import Name, Range

Label = Annotated[str, Range(0, 60)]
Mark = Annotated[int, Range(-1000, 1000)]
MAX_POINTS = 21
PAGE_CHARACTERS = 1200
AGREE, REFUSE = "I agree to take part", "I do not agree"
ERASE, KEEP, STAY = "Leave, and erase my data", "Leave, but keep my data", "Go on with the study"
TLX = "nasa_tlx"


@dataclass(frozen=True, kw_only=True)
class Question:
    """A scale from `first` to `last`, or else `choices`, which are not part of the score."""

    text: Annotated[str, Range(1, 500)]
    low: Label = ""
    high: Label = ""
    first: Mark = 1
    last: Mark = 7
    step: Annotated[int, Range(1, 1000)] = 1
    reverse: bool = False
    choices: Annotated[tuple[Label, ...], Range(0, 9)] = ()

    def __post_init__(self) -> None:
        points, rest = divmod(self.last - self.first, self.step)
        if rest or not 1 <= points < MAX_POINTS:
            raise InputError(f"last: a scale has 2 to {MAX_POINTS} points, `step` apart")
        if len(self.choices) == 1:
            raise InputError("choices: expected 2 to 9 entries, found 1")

    @property
    def options(self) -> tuple[str, ...]:
        return self.choices or tuple(map(str, range(self.first, self.last + 1, self.step)))

    def points(self, option: int) -> int:
        moved = option * self.step
        return self.last - moved if self.reverse else self.first + moved


LEAVING = Question(
    text="You are free to leave the study, and need give no reason. Your sensors are off now.",
    choices=(STAY, KEEP, ERASE),
)


def _tlx(text: str, low: str = "Very low", high: str = "Very high") -> Question:
    return Question(text=text, low=low, high=high, first=0, last=100, step=5)


# The instrument of Hart and Staveland (1988), in NASA's own wording, which is in the public domain.
_TLX_QUESTIONS = (
    _tlx("Mental demand: How mentally demanding was the task?"),
    _tlx("Physical demand: How physically demanding was the task?"),
    _tlx("Temporal demand: How hurried or rushed was the pace of the task?"),
    _tlx(
        "Performance: How successful were you in accomplishing what you were asked to do?",
        "Perfect",
        "Failure",
    ),
    _tlx("Effort: How hard did you have to work to accomplish your level of performance?"),
    _tlx("Frustration: How insecure, discouraged, irritated, stressed, and annoyed were you?"),
)


@dataclass(frozen=True, kw_only=True)
class Questionnaire:
    name: Name
    every_blocks: Annotated[int, Range(1, 1000)] = 1  # And after the last block.
    questions: Annotated[tuple[Question, ...], Range(0, 100)] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name.lower())
        if self.name == TLX and self.questions not in ((), _TLX_QUESTIONS):
            raise InputError(f"questions: {TLX} has its own; give yours another name")
        if self.name == TLX:
            object.__setattr__(self, "questions", _TLX_QUESTIONS)
        elif not self.questions:
            raise InputError(f"questions: missing; only {TLX} is built in")

    def asked_after(self, block: int, blocks: int) -> int:
        """The block after which this block is rated. Blocks count from 1."""
        return min(-(-block // self.every_blocks) * self.every_blocks, blocks)

    def keys(self, block: int) -> list[str]:
        """How the answers after this block are named in a sitting's events."""
        return [f"{self.name}/{block}/{number + 1}" for number in range(len(self.questions))]

    def score(self, options: Sequence[int | None]) -> float | None:
        """The mean of the scales, if all are answered. For NASA-TLX, that is the raw TLX."""
        scales = [(q, o) for q, o in zip(self.questions, options, strict=True) if not q.choices]
        points = [question.points(option) for question, option in scales if option is not None]
        return fmean(points) if points and len(points) == len(scales) else None


def pages_of(text: str) -> list[str]:
    """Whole paragraphs where they fit, so that no console has to scroll."""
    pages: list[str] = []
    for paragraph in filter(str.strip, text.split("\n\n")):
        for piece in textwrap.wrap(paragraph, PAGE_CHARACTERS, replace_whitespace=False):
            if pages and _size(pages[-1]) + _size(piece) < PAGE_CHARACTERS:
                pages[-1] += f"\n\n{piece}"
            else:
                pages.append(piece)
    return pages


def _size(text: str) -> int:
    return len(text) + 50 * (text.count("\n") + 1)  # A line's end leaves about half a line empty.
