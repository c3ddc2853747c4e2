"""The object and the jaws, from above."""

import cmath
import math

import numpy as np

from assist_common.records import ToolState
from assist_tasks.arm.scene import ToolPose
from assist_tasks.grasping.physics import between_jaws
from assist_tasks.ground import Point
from assist_tasks.shapes import Shape, cross


def draw(tool: ToolState) -> list[Shape]:
    def placed(*points: Point) -> tuple[Point, ...]:
        turned = (complex(*point) * cmath.rect(1, tool.angle_rad) for point in points)
        return tuple((tool.x + point.real, tool.y + point.imag) for point in turned)

    def across(near: float, far: float) -> tuple[Point, ...]:
        return placed((near, -half), (far, -half), (far, half), (near, half))

    corners = tuple(zip(tool.outline[::2], tool.outline[1::2], strict=False))
    half = tool.jaw_width_m / 2
    low, high = (0.0, 0.0) if tool.done else (-tool.jaw_gap_m / 2, tool.jaw_gap_m / 2)
    if tool.done and tool.contact_rad and corners:
        touches = between_jaws(np.array(corners), ToolPose(tool.x, tool.y, tool.angle_rad))
        low, high = min(touches, default=(0.0,))[0], max(touches, default=(0.0,))[0]
    shapes = [
        Shape("polygon", corners, line="text", width_px=2, fill="sample"),
        Shape("polygon", across(low, high), line="info", dashed=True, fill="info", opacity=0.18),
    ]
    for face, back in ((low, low - half), (high, high + half)):
        sight = placed((face, -4 * half), (face, 4 * half))  # To lay beside the object's face.
        shapes.append(Shape("polygon", across(face, back), line="text", fill="info"))
        shapes.append(Shape("line", sight, line="info", dashed=True))
    if tool.done:
        shapes.append(Shape("chip", text=_result(tool), fill="info"))
    return [*shapes, *cross(tool.x, tool.y)]


def _result(tool: ToolState) -> str:
    if not tool.contact_rad:
        return "The jaws missed"
    angle = math.degrees(max(tool.contact_rad))
    return f"Gripped {angle:.0f}° off square, {tool.grip_offset_m * 1000:.0f} mm off centre"
