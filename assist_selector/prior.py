"""The lessons that a mission's `start_from` stands for."""

from pathlib import Path

from assist_data.table import read_table
from assist_selector.journal import FILE_NAME, read_journal
from assist_selector.lessons import lessons_of_run
from assist_selector.policies.base import Lesson, Situation


def lessons_from(path: Path) -> list[Lesson]:
    """From a run's folder or a table."""
    if path.is_dir():
        return list(lessons_of_run(read_journal(path / FILE_NAME)))
    return lessons_from_table(path)


def lessons_from_table(path: Path) -> list[Lesson]:
    """One lesson a row, for a policy to start from. `path` is a table or a run's folder."""
    return [
        Lesson(
            Situation(row.task_type, row.difficulty, {row.operator: row.indicators}),
            row.operator,
            row.score,
            row.duration_s,
        )
        for row in read_table(path).rows
    ]
