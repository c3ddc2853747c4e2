"""What each column of an export means."""

import json
from collections.abc import Iterator, Sequence

from assist_data.column_names import COLUMNS, CONDITION, SIMULATED
from assist_data.table import Row
from assist_study.export import EventRow, Export
from assist_study.incidents import MEANINGS
from assist_study.protocol.forms import Questionnaire

CODEBOOK_COLUMNS = ("file", "name", "role", "meaning")
_MEASURED = "As it stood when the offer was made, so from before the trial. Blank if missing."
_TABLE = {
    "event": "In a study, the trial's number, shared by all subjects. Else it counts recoveries.",
    "operator": "The pseudonym or id of the operator who was asked.",
    "task_type": "The type of the subtask.",
    "difficulty": "Higher is harder.",
    "score": "The robot's judgement of the result, from 0 to 1.",
    "duration_s": "Seconds from the offer that was accepted to the end of the recovery.",
    SIMULATED: "yes if a model played the operator.",
    "clock_time": "When the offer was made, in UTC, by the clock of the study's computer.",
    "sitting": "The number of the sitting in which the trial was finished.",
    "block": "Counts from 1. A block's trials share their rates of side tasks.",
    "rehearsals": "How often this trial was worked to a score before, in attempts set aside.",
    "attempts": "How often this trial was offered, with the offer that counts.",
    "incidents": "What happened during the trial, or since the one before: "
    + "; ".join(f"{word} if {meaning}" for word, meaning in MEANINGS.items())
    + ".",
    "ending": "recovered if the subtask was done, else incomplete.",
    "pickup_s": "Seconds from the offer to its acceptance.",
    "charged_s": "The seconds that the reward divides by: the whole time limit, if incomplete.",
    "mode": "The mode of help that was in use at the end: drive, path, arm, choice or point.",
    "human_s": "The part of duration_s that was the operator's: less any time that a path ran.",
    "lesson": "The place in the policy's order of learning; 0 if it was not learned from.",
    "context": "JSON for start_from: the other candidates, and offers that have no row.",
    "team": "The team's id.",
    "policy": "The policy that chose the operator.",
    "policy_period": "Counts the team's periods from 1. Each has one policy.",
}
_CONTROLS = {
    "attention": "The block's rate of messages, as a share of the study's highest rate.",
    "workload": "The block's rate of disturbances of the tank, as a share of the highest rate.",
}
_EVENTS = {
    "subject": "The subject, or the team.",
    "sitting": "The sitting's number.",
    "request": "The request that was last offered: its trial, its lap and its attempt.",
    "clock_time": "When the event was stored, in UTC. Blank for one that the journal tells.",
    "mission_s": "When it happened, in seconds on the sitting's own clock.",
    "who": "The subject whom it concerns, or the experimenter.",
    "kind": "What happened: see the kinds below.",
    "text": "Depends on the kind.",
    "value": "Depends on the kind; 0 where it has none.",
    SIMULATED: "yes in a dry run.",
}
EVENT_KINDS = {
    "start": "The sitting began, or its conductor was started again. text is the policy.",
    "consent": "value is 1 if it was given.",
    "answer": "text is questionnaire/block/question. value is the option, before any reversal.",
    "offer": "A request was offered. value is the decision's id.",
    "trial": "A trial or a practice trial was finished.",
    "note": "text is the experimenter's note.",
    "pause": "The experimenter paused the study.",
    "resume": "The experimenter let it go on.",
    "redo": "The experimenter had the trial numbered value done again.",
    "void": "text is the sitting and the decision whose result the redo set aside.",
    "interrupted": "The trial numbered value does not count, and is done again. 0 is practice.",
    "stop": "who stopped the rover.",
    "absent": "The subject's console is not connected, so nothing is sensed and no trial starts.",
    "away": "The subject missed an offer, or marked themselves as away.",
    "offers_paused": "The selector's offers were paused, which pauses the study too.",
    "cleared": "One of the four above has ended; text says which.",
    "leave": "The subject pressed Leave the study, which ends any trial in hand.",
    "stay": "They then chose to go on.",
    "withdrawn": "They then left, and chose to leave their data.",
    "override": "The offer with the decision's id value was assigned by hand.",
    "missed": "That offer was declined or not answered.",
    "discarded": "That offer's attempt does not count. text has its trial, ending and score.",
    "message_high": "A message of high priority came. text is the message.",
    "message_low": "The same, of low priority.",
    "message_right": "It was sorted rightly, value seconds after it came.",
    "message_wrong": "It was sorted wrongly, value seconds after it came.",
    "message_missed": "It ran out or was crowded out, after value seconds.",
    "message_dropped": "Its block ended, value seconds after it came.",
    "tank_disturbed": "The leak changed or a pump failed, as text says. value is the level.",
    "tank_pump": "The subject switched a pump, as text says. value is the level.",
    "tank_out": "The level left its band. text is high or low.",
    "tank_back": "It came back after value seconds. text is its farthest level.",
    "tank_dropped": "The block ended with the level out for value seconds. text is as above.",
}


def codebook(rows: Sequence[Row], export: Export) -> Iterator[tuple[str, str, str, str]]:
    study = export.study
    forms = {f"questionnaire_{form.name}": form for form in study.questionnaires} if study else {}
    for name in COLUMNS:
        yield "table", name, "key" if name in COLUMNS[:4] else "result", _TABLE[name]
    for name in dict.fromkeys(name for row in rows for name in row.indicators):
        control = _CONTROLS.get(name) if study else None
        yield "table", name, "control" if control else "indicator", control or _MEASURED
    meanings = _TABLE | {name: _score(form) for name, form in forms.items()}
    for factor, levels in study.conditions.items() if study else ():
        told = "; ".join(
            f"{level} sets {json.dumps(keys, default=str)}" for level, keys in levels.items()
        )
        meanings[CONDITION + factor.lower()] = f"{told}."
    for name in dict.fromkeys([SIMULATED, *(name for row in rows for name in row.details)]):
        yield "table", name, "factor" if name.startswith(CONDITION) else "detail", meanings[name]
    if export.events:
        yield from (("events", name, "column", _EVENTS[name]) for name in EventRow._fields)
        yield from (("events", name, "kind", meaning) for name, meaning in EVENT_KINDS.items())
        for form in forms.values():
            yield from _questions(form)


def _score(form: Questionnaire) -> str:
    return (
        f"The mean of the scales of {form.name}, reversed where marked, from the first time that "
        "this operator was asked after the trial's block. Blank unless all were answered."
    )


def _questions(form: Questionnaire) -> Iterator[tuple[str, str, str, str]]:
    for number, asked in enumerate(form.questions, 1):
        scale = f"{asked.first} {asked.low} to {asked.last} {asked.high}".strip()
        options = " / ".join(asked.choices) or (f"{scale}, reversed" if asked.reverse else scale)
        yield "events", f"{form.name}/BLOCK/{number}", "question", f"{asked.text} ({options})"
