"""One person's names and physiology, taken out of any stored record."""

import json
import re
from collections.abc import Collection
from dataclasses import is_dataclass
from typing import Any

_PERSON = {"operator", "operator_id", "sender", "owner", "user", "opened_by"}
# These hold the product's own words, or a robot's. A person may be called `path`, or as a robot is.
_NOT_PEOPLE = {
    *("rover", "rovers", "halted", "site", "task_type", "policy", "role"),
    *("ending", "kind", "action", "answer", "method", "state", "mode", "modes", "cause", "event"),
    *("code", "status", "choice", "choices", "request_id", "dropped", "indicator_names"),
    *("failure", "subtask_id", "robot", "frame", "__msgtype__"),
}


class Anonymiser:
    """`others` are the ids of robots and people that stay, some of which may contain the name."""

    def __init__(
        self, name: str, label: str, shown_as: Collection[str], others: Collection[str]
    ) -> None:
        self.name, self.label = name, label
        self._shown_as = {name, *filter(None, shown_as)}
        self._others = {each for each in others if name.lower() in each.lower() and each != name}
        words = sorted(self._shown_as | self._others, key=len, reverse=True)
        self._words = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, words))})(?![^\W_])", re.I)
        forms = {form for each in self._shown_as for form in (each, json.dumps(each)[1:-1])}
        self._bytes = re.compile(b"|".join(re.escape(form.encode()) for form in forms), re.I)

    def may_be_in(self, stored: bytes) -> bool:
        return bool(self._bytes.search(stored))

    def text(self, text: str) -> str:
        return self._words.sub(lambda m: m[0] if m[0] in self._others else self.label, text)

    def clean(self, value: Any, key: str = "") -> Any:
        """Of JSON, or of a bag's message, which is changed in place."""
        if key in ("robots", "sites"):
            return value
        if isinstance(value, str):
            return value if key in _NOT_PEOPLE else self._clean_text(value, key)
        if isinstance(value, list):
            return [self.clean(item, key) for item in value]
        if is_dataclass(value):
            vars(value).update(self.clean(vars(value)))
        elif isinstance(value, dict):
            value = self._without_physiology(value)
            return {self._rename(k, key): self.clean(item, k) for k, item in value.items()}
        return value

    def _clean_text(self, text: str, key: str) -> str:
        if key == "prior_lessons" and text:
            return json.dumps(self.clean(json.loads(text)), separators=(",", ":"))
        if key in _PERSON:  # Also `ROBOT/NAME` of a robot's stop, and `NAME (supervisor)`.
            return re.sub(rf"(?<![^/]){re.escape(self.name)}(?![^ ])", self.label, text)
        if key == "id":
            return self.label if text == self.name else text
        return self.text(text)

    def _rename(self, key: str, within: str) -> str:
        return self.label if key == self.name and within in ("candidates", "means") else key

    def _without_physiology(self, fields: dict[str, Any]) -> dict[str, Any]:
        fields = dict(fields)
        if fields.get("user") == self.name:  # A line of the audit log.
            fields.pop("address", None)
        if isinstance(candidates := fields.get("candidates", []), dict):  # A lesson's.
            if self.name in candidates:
                fields["candidates"] = {**candidates, self.name: {}}
            return fields
        for each in (c if isinstance(c, dict) else vars(c) for c in candidates):  # A decision's.
            names = each.get("indicator_names")  # A journal's entry may leave a default out.
            if names and each.get("operator", each.get("operator_id")) == self.name:
                if any(indicator in fields.get("why", "") for indicator in names):
                    fields["why"] = "(erased)"
                each.update(indicator_names=[], indicator_values=each["indicator_values"][:0])
        return fields
