"""A lab's model, rewritten to have the form of the Mars rover's.

Its root link is `base_link`, on the ground midway between the wheels. No link is turned, and each
has its origin at its joint. The file's own sensors and plugins are left out, since a drive plugin
would move the robot without its router.
"""

from copy import deepcopy
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from numpy.typing import NDArray

from assist_common.errors import InputError
from assist_common.mission.robot_model import ModelSettings
from assist_common.settings import suggest
from assist_sim.own_model.file import read_model
from assist_sim.own_model.frames import Frames, numbers, text_of

BASE = "base_link"
_OURS = (BASE, "camera_link", "camera_optical_frame")
MAX_LINKS = 200
_TURNING = ("revolute", "continuous")
_KINDS = (*_TURNING, "prismatic", "fixed")
_PARTS = ("inertial", "visual", "collision")
Place = NDArray[np.float64]


@dataclass(frozen=True)
class Body:
    """`base` is the XML inside the link `base_link`, and `rest` that of all else."""

    base: str
    rest: str
    moving_joints: tuple[str, ...]
    track_m: float
    wheel_radius_m: float
    mass_kg: float


def fit(settings: ModelSettings) -> Body:
    """The error lists all that the model lacks."""
    try:
        return _Fitting(read_model(settings.file), settings).body()
    except InputError as error:
        raise InputError(f"model: {settings.file}: {error}") from None


class _Fitting:
    def __init__(self, model: Element, settings: ModelSettings) -> None:
        self._settings, self._frames = settings, Frames(model)
        self._links = {each.get("name", ""): each for each in model.iterfind("link")}
        self._joints = {each.get("name", ""): each for each in model.iterfind("joint")}
        self._holders = {_end(joint, "child"): joint for joint in self._joints.values()}
        self._wheels = (*settings.left_wheels, *settings.right_wheels)

    def body(self) -> Body:
        for check in (self._faults_of_tree, self._faults_of_wheels):
            if faults := check():
                raise InputError("; ".join(faults[:10]))
        left, right = (
            np.mean([self._place(name) for name in side], axis=0)
            for side in (self._settings.left_wheels, self._settings.right_wheels)
        )
        if left[1] - right[1] < 0.05:
            raise InputError("its left wheels are not to the left; x must be ahead and y left")
        radius_m = self._settings.wheel_radius_m or self._radius_m(self._wheels[0])
        links, joints = self._rewritten((left + right) / 2 - (0, 0, radius_m))
        return Body(
            base="".join(map(_xml, links.pop(BASE))),
            rest="".join(map(_xml, [*links.values(), *joints])),
            moving_joints=tuple(j.attrib["name"] for j in joints if j.get("type") != "fixed"),
            track_m=float(left[1] - right[1]),
            wheel_radius_m=radius_m,
            mass_kg=sum(map(self._mass_kg, self._links)),
        )

    def _faults_of_tree(self) -> list[str]:
        roots = self._links.keys() - self._holders.keys()
        ends = {_end(joint, end) for joint in self._joints.values() for end in ("parent", "child")}
        if len(self._links) > MAX_LINKS:
            return [f"it has over {MAX_LINKS} links"]
        if strangers := ends - self._links.keys():
            return [f"a joint names {name!r:.70}, which is no link of it" for name in strangers]
        if (
            len(roots) != 1
            or len(self._joints) != len(self._links) - 1
            or not self._is_joined(*roots)
        ):
            return ["its joints must join all of its links into one tree"]
        return [
            f"joint {name} is of type {joint.get('type')}, not one of {', '.join(_KINDS)}"
            for name, joint in self._joints.items()
            if joint.get("type") not in _KINDS
        ] + [
            f"link {name} needs an <inertial> with a mass"
            for name in dict.fromkeys(map(self._carrier, self._links))
            if not self._mass_kg(name)
        ]

    def _faults_of_wheels(self) -> list[str]:
        faults = []
        for name in self._wheels:
            if (joint := self._joints.get(name)) is None:
                faults.append(f"it has no joint {name!r:.70} ({suggest(name, self._joints)})")
            elif joint.get("type") not in _TURNING or abs(self._axis(joint)[1]) < 0.99:
                faults.append(f"the wheel's joint {name} must turn about the robot's y axis")
            elif self._links[_end(joint, "child")].find("collision") is None:
                faults.append(f"the wheel {_end(joint, 'child')} needs a <collision>")
            elif not (self._settings.wheel_radius_m or self._radius_m(name)):
                faults.append(
                    f"the wheel on {name} is no cylinder or sphere, so set wheel_radius_m"
                )
        return faults

    def _rewritten(self, origin: Place) -> tuple[dict[str, Element], list[Element]]:
        base = self._carrier(*(self._links.keys() - self._holders.keys()))
        names = {name: f"{name}_of_file" if name in _OURS else name for name in self._links}
        names[base] = BASE
        places, links, joints = {base: origin}, {BASE: Element("link")}, []
        for name, source in self._joints.items():
            parent, child = (self._carrier(_end(source, end)) for end in ("parent", "child"))
            if parent != child:
                places[child] = self._place(name)
                link = links[names[child]] = Element("link", name=names[child])
                SubElement(link, "pose").text = f"{text_of(places[child] - origin)} 0 0 0"
                joints.append(self._joint(name, names[parent], names[child]))
        for name, source in self._links.items():
            carrier = self._carrier(name)
            for part in source:
                if part.tag in _PARTS and (part.tag != "inertial" or name == carrier):
                    self._add(part, name, links[names[carrier]], places[carrier])
        return links, joints

    def _add(self, source: Element, within: str, link: Element, place: Place) -> None:
        part = SubElement(link, source.tag)
        if source.tag != "inertial":
            part.set("name", f"{source.tag}_{len(link)}")
        SubElement(part, "pose").text = self._frames.of(source, within).text(place)
        part.extend(deepcopy(each) for each in source if each.tag not in ("pose", "plugin"))

    def _joint(self, name: str, parent: str, child: str) -> Element:
        source, is_wheel = self._joints[name], name in self._wheels
        kind = "revolute" if source.get("type") in _TURNING else source.attrib["type"]
        joint = Element("joint", name=joint_name(name), type=kind)
        SubElement(joint, "parent").text, SubElement(joint, "child").text = parent, child
        if kind != "fixed":
            axis = SubElement(joint, "axis")
            SubElement(axis, "xyz").text = "0 1 0" if is_wheel else text_of(self._axis(source))
            kept = ("dynamics",) if is_wheel else ("dynamics", "limit")
            axis.extend(deepcopy(each) for each in source.iterfind("axis/*") if each.tag in kept)
        return joint

    def _carrier(self, name: str) -> str:
        """The link with mass that a link is fixed to, as a frame such as base_footprint is."""
        met = [name]
        for link in met:
            if self._mass_kg(link):
                return link
            fixed = (joint for joint in self._joints.values() if joint.get("type") == "fixed")
            pairs = ([_end(joint, "parent"), _end(joint, "child")] for joint in fixed)
            met += [each for pair in pairs if link in pair for each in pair if each not in met]
        return name

    def _is_joined(self, root: str) -> bool:
        met = [root]
        for link in met:
            met += [child for child, j in self._holders.items() if _end(j, "parent") == link]
        return len(met) == len(self._links)

    def _place(self, joint: str) -> Place:
        return self._frames.named(f"joint {joint}").place

    def _axis(self, joint: Element) -> Place:
        given = next(joint.iterfind("axis/xyz"), Element("xyz"))
        frame = given.get("expressed_in") or f"joint {joint.get('name')}"
        if joint.findtext("axis/use_parent_model_frame", "").strip() in ("1", "true"):
            frame = ""
        axis = self._frames.named(frame).turn.apply(numbers(given.text or "0 0 1", 3))
        return np.asarray(axis / (np.linalg.norm(axis) or 1))

    def _radius_m(self, joint: str) -> float:
        wheel = self._links[_end(self._joints[joint], "child")]
        return max(numbers(wheel.findtext("collision/geometry/*/radius", "0"), 1)[0], 0)

    def _mass_kg(self, link: str) -> float:
        return max(numbers(self._links[link].findtext("inertial/mass", "0"), 1)[0], 0)


def joint_name(name: str) -> str:
    """URDF lets a joint have a link's name, and SDF does not."""
    return name if name.endswith("_joint") else f"{name}_joint"


def _end(joint: Element, end: str) -> str:
    return joint.findtext(end, "").strip()


def _xml(element: Element) -> str:
    return tostring(element, encoding="unicode")
