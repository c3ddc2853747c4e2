"""Where a sitting can stand, and what its subjects are then told."""

from enum import Enum

from assist_common.states import Phase

FAREWELL_S, INTERVAL_S, AGAIN_S = 20.0, 3.0, 5.0
LONGEST_CLOSING_S = 1800.0


class Stage(Enum):
    """Each with the phase that subjects see, and their text unless the conductor has another."""

    CONSENT = Phase.CONSENT, ""
    INSTRUCTIONS = Phase.INSTRUCTIONS, ""
    BASELINE = Phase.BASELINE, "Sit still and breathe as usual. Time left: {left}"
    COACHING = Phase.PRACTICE, ""
    QUESTIONNAIRE = Phase.QUESTIONNAIRE, ""
    RESTING = Phase.BREAK, "Take a break. You can go on in {left}."
    RESTED = Phase.BREAK, "Go on when you are ready."
    PAUSED = Phase.BREAK, "The study is paused. Please wait."
    AGAIN = Phase.BREAK, "That trial was interrupted, so it is done again from its start."
    INTERVAL = Phase.INTERVAL, "The next part starts in a moment. Leave this page open."
    PLACING = Phase.TRIAL, "The next request is on its way."
    ASKING = Phase.TRIAL, "Accept the request. If you missed it, it comes again shortly."
    LEAVING = Phase.CONSENT, "Please wait."  # Nothing is sensed in that phase.
    LEFT = Phase.DONE, "This sitting ends here, and what was recorded is kept. Thank you."
    THANKS = Phase.DONE, "That was the last trial. Thank you."
    REFUSED = Phase.DONE, "Without consent nothing is kept, so all has been erased. Thank you."
    CLOSING = Phase.DONE, "The sitting is over. You can close this page."

    def __init__(self, phase: Phase, text: str) -> None:
        self.phase, self.text = phase, text


FAREWELLS = (Stage.THANKS, Stage.LEFT, Stage.REFUSED)
LAST = (*FAREWELLS, Stage.INTERVAL, Stage.CLOSING)
CONTINUABLE = (*FAREWELLS, Stage.INSTRUCTIONS, Stage.COACHING, Stage.RESTED)
LASTS_S = dict.fromkeys(FAREWELLS, FAREWELL_S) | {
    Stage.AGAIN: AGAIN_S,
    Stage.INTERVAL: INTERVAL_S,
    Stage.CLOSING: LONGEST_CLOSING_S,
}
