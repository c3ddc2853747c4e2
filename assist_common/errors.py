"""The errors that users see as one message, with no traceback."""


class AssistError(Exception):
    """Something stopped the work. The message says what, and how to mend it."""

    exit_status = 1


class InputError(AssistError):
    """Bad input. The message names the file or option, the place and the cure."""

    exit_status = 2


class RefusedError(Exception):
    """A message has no effect, for a reason that belongs in the diagnostics."""


class RefusedRequestError(RefusedError):
    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code
