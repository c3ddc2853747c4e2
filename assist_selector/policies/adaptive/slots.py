"""Which task types have a term of their own, when there are more types than terms."""

from assist_selector.policies.adaptive.outcomes import Record

NO_SLOT = -1


class Slots:
    """The first task types have them, until another has been learned twice as often as one.

    So a robot that makes up names takes nothing from the task types that recur.
    """

    def __init__(self, count: int) -> None:
        self._tasks = list(range(count))

    def of(self, task: int) -> int:
        return self._tasks.index(task) if task in self._tasks else NO_SLOT

    def take_over(self, task: int, records: list[Record]) -> int | None:
        """The slot that this task type has now won, if any."""
        if task in self._tasks:
            return None
        rarest = min(self._tasks, key=lambda holder: records[holder].attempts)
        if records[task].attempts < 2 * records[rarest].attempts:
            return None
        slot = self._tasks.index(rarest)
        self._tasks[slot] = task
        return slot
