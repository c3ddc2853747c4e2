"""What every reader of a Plan needs to know of its subtasks."""

from assist_common.records import Plan, Subtask, ToolState, Verdict


def current_subtask(plan: Plan) -> Subtask | None:
    """The subtask in hand; None once the plan has ended."""
    if plan.finished or plan.fault or plan.current >= len(plan.subtasks):
        return None
    return plan.subtasks[plan.current]


def concerns(news: Verdict | ToolState, subtask: Subtask) -> bool:
    """Whether it is about this attempt."""
    return (news.subtask_id, news.attempt) == (subtask.id, subtask.attempt)
