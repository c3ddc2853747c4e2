"""A rover's URDF, made from its SDF model so that the two cannot disagree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from assist_sim.world.build import Build
from assist_sim.world.templates import render

_TEMPLATE = "models/rover.sdf.jinja"
_MOST = ("effort", "velocity")
_OPTICAL_RPY = (-math.pi / 2, 0.0, -math.pi / 2)  # REP 103: x right, y down, z forward.


@dataclass(frozen=True)
class Joint:
    """`pose` is x, y, z, roll, pitch and yaw in the parent link. A fixed joint has no `axis`."""

    name: str
    parent: str
    child: str
    pose: Sequence[float]
    axis: Sequence[float] = ()
    limits: Sequence[float] = ()
    slides: bool = False
    most: Sequence[float] = (0.0, 0.0)  # Its effort and its speed; 0 for a passive one.


class Description:
    """Links are named ROVER/LINK, as their frames are."""

    def __init__(self, rover: str, build: Build) -> None:
        values = {"gazebo": "", "namespace": "", "pose": [0] * 6, "camera_hz": 1}
        values["pixels"] = build.chassis.camera_pixels
        self._model = model = fromstring(render(_TEMPLATE, rover=rover, build=build, **values))
        self._rover = rover
        # No link is turned in the model, so a joint's place is a difference.
        places = {link.attrib["name"]: _pose(link) for link in model.iter("link")}
        self.joints = []
        for joint in model.iterfind("joint"):
            parent, child = joint.findtext("parent", ""), joint.findtext("child", "")
            pose = [b - a for a, b in zip(places[parent], places[child], strict=True)]
            limits = _numbers(joint, "axis/limit/lower") + _numbers(joint, "axis/limit/upper")
            ends = f"{rover}/{parent}", f"{rover}/{child}"
            axis, slides = _numbers(joint, "axis/xyz"), joint.get("type") == "prismatic"
            most = [(_numbers(joint, f"axis/limit/{key}") or [0.0])[0] for key in _MOST]
            self.joints.append(Joint(joint.attrib["name"], *ends, pose, axis, limits, slides, most))
        self._frames: list[str] = []  # Links with no body.
        for frame in model.iterfind("frame"):
            name = frame.attrib["name"]
            self._fix(f"{name}_mount", frame.attrib["attached_to"], name, _pose(frame))
        for link in model.iter("link"):
            for camera in link.iterfind("sensor[@type='camera']"):
                name, optics = camera.attrib["name"], (0.0, 0.0, 0.0, *_OPTICAL_RPY)
                self._fix(f"{name}_mount", link.attrib["name"], f"{name}_link", _pose(camera))
                self._fix(f"{name}_optics", f"{name}_link", f"{name}_optical_frame", optics)

    def _fix(self, name: str, parent: str, child: str, pose: Sequence[float]) -> None:
        self._frames.append(frame := f"{self._rover}/{child}")
        self.joints.append(Joint(name, f"{self._rover}/{parent}", frame, pose))

    @property
    def urdf(self) -> str:
        robot = Element("robot", name=self._rover)
        for link in self._model.iter("link"):
            _add_link(robot, f"{self._rover}/{link.attrib['name']}", link)
        for name in self._frames:
            SubElement(robot, "link", name=name)
        for joint in self.joints:
            _add_joint(robot, joint)
        return tostring(robot, encoding="unicode")


def _add_link(robot: Element, name: str, source: Element) -> None:
    link = SubElement(robot, "link", name=name)
    for inertial in source.iterfind("inertial"):
        body = _placed(SubElement(link, "inertial"), _pose(inertial))
        SubElement(body, "mass", value=inertial.findtext("mass", ""))
        moments = {moment.tag: moment.text or "" for moment in inertial.iterfind("inertia/*")}
        SubElement(body, "inertia", {"ixy": "0", "ixz": "0", "iyz": "0", **moments})
    for part in (*source.iterfind("visual"), *source.iterfind("collision")):
        body = _placed(SubElement(link, part.tag), _pose(part))
        for shape in part.iterfind("geometry/*"):
            sizes = {size.tag: size.text or "" for size in shape}
            if "uri" in sizes:
                sizes["filename"] = f"file://{sizes.pop('uri')}"
            SubElement(SubElement(body, "geometry"), shape.tag, sizes)
        if rgba := part.findtext("material/diffuse"):
            SubElement(SubElement(body, "material", name=part.attrib["name"]), "color", rgba=rgba)


def _add_joint(robot: Element, joint: Joint) -> None:
    kind = "revolute" if len(joint.limits) == 2 else "continuous" if joint.axis else "fixed"
    kind = "prismatic" if joint.slides else kind
    element = _placed(SubElement(robot, "joint", name=joint.name, type=kind), joint.pose)
    SubElement(element, "parent", link=joint.parent)
    SubElement(element, "child", link=joint.child)
    if joint.axis:
        SubElement(element, "axis", xyz=_text(joint.axis))
    if len(joint.limits) == 2:
        lower, upper = map(str, joint.limits)
        most = dict(zip(_MOST, map(str, joint.most), strict=True))
        SubElement(element, "limit", most, lower=lower, upper=upper)


def _placed(element: Element, pose: Sequence[float]) -> Element:
    SubElement(element, "origin", xyz=_text(pose[:3]), rpy=_text(pose[3:]))
    return element


def _pose(element: Element) -> list[float]:
    return _numbers(element, "pose") or [0.0] * 6


def _numbers(element: Element, path: str) -> list[float]:
    return [float(word) for found in element.iterfind(path) for word in (found.text or "").split()]


def _text(numbers: Sequence[float]) -> str:
    return " ".join(f"{number:.9g}" for number in numbers)
