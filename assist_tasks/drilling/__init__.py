"""A placeholder that takes time and cannot fail."""

from assist_tasks.base import Task


class Drilling(Task):
    done_after_s = 3.0
