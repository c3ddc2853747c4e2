"""Where each link, joint and part of an SDF model lies in the model's own frame."""

import math
import warnings
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from assist_common.errors import InputError

MAX_DEPTH = 100


@dataclass(frozen=True)
class Frame:
    place: NDArray[np.float64] = field(default_factory=lambda: np.zeros(3))
    turn: Rotation = field(default_factory=Rotation.identity)

    def then(self, inner: "Frame") -> "Frame":
        return Frame(self.place + self.turn.apply(inner.place), self.turn * inner.turn)

    def text(self, origin: NDArray[np.float64]) -> str:
        """As an SDF pose, from a place that has the model's axes."""
        with warnings.catch_warnings():  # At a gimbal lock the angles are one right answer of many.
            warnings.simplefilter("ignore", UserWarning)
            return text_of([*(self.place - origin), *self.turn.as_euler("xyz")])


class Frames:
    def __init__(self, model: Element) -> None:
        self._named = {each.get("name", ""): each for each in model if each.get("name")}
        # In URDF a joint may have the name of a link.
        self._named |= {f"joint {each.get('name')}": each for each in model.iterfind("joint")}
        self._named |= {each.get("name", ""): each for each in model.iterfind("link")}

    def named(self, name: str, depth: int = 0) -> Frame:
        if name in ("", "__model__"):
            return Frame()
        if name not in self._named or depth > MAX_DEPTH:
            raise InputError(f"its frame {name!r:.70} is missing, or is placed in a loop; mend it")
        element = self._named[name]
        return self.of(element, element.findtext("child") or element.get("attached_to", ""), depth)

    def of(self, element: Element, within: str, depth: int = 0) -> Frame:
        """`within` names the frame that its pose is given in, unless the pose names another."""
        pose = next(element.iterfind("pose"), Element("pose"))
        if pose.get("rotation_format") == "quat_xyzw":
            given = numbers(pose.text, 7)
            turn = Rotation.from_quat(given[3:])
        else:
            given = numbers(pose.text or "0 0 0 0 0 0", 6)
            turn = Rotation.from_euler(
                "xyz", given[3:], degrees=pose.get("degrees") in ("true", "1")
            )
        outer = self.named(pose.get("relative_to") or within, depth + 1)
        return outer.then(Frame(np.array(given[:3]), turn))


def numbers(text: str | None, count: int) -> list[float]:
    try:
        found = [float(word) for word in (text or "").split()]
    except ValueError:
        found = []
    if len(found) != count or not all(map(math.isfinite, found)):
        raise InputError(f"it has {text!r:.70} where {count} numbers belong; mend that")
    return found


def text_of(values: "list[float] | NDArray[np.float64]") -> str:
    return " ".join(f"{round(value, 9) + 0.0:.9g}" for value in values)
