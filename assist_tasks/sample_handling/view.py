"""The funnel, the scoop, the wind and the plume, from above."""

import math

from assist_common.records import ToolState
from assist_tasks.shapes import Shape, cross

_SCOOP_M = 0.02


def draw(tool: ToolState) -> list[Shape]:
    scoop, radius_m = (tool.x, tool.y), tool.funnel_radius_m
    shapes = [
        Shape("circle", ((0, 0),), r * radius_m, line="good", width_px=w, fill="good", opacity=o)
        for r, w, o in ((1.0, 3.0, 0.2), (0.62, 1.0, 0.2), (0.24, 1.0, 0.55))
    ]
    shapes.append(Shape("label", ((0, -radius_m),), text="funnel"))
    if tool.done:
        shapes.append(Shape("chip", text=f"{tool.captured:.0%} in the funnel", fill="info"))
        if len(tool.plume) == 3:
            x, y, sigma_m = tool.plume
            shapes.append(Shape("cloud", ((x, y),), 3 * sigma_m, fill="sample"))
    elif len(tool.wind_mps) == 2:
        east, north = tool.wind_mps
        wind = f"Wind {math.hypot(east, north):.1f} m/s, seen {tool.wind_age_s:.1f} s ago"
        landing = (tool.x + east * tool.drift_s, tool.y + north * tool.drift_s)
        shapes.append(Shape("chip", text=wind))
        shapes.append(Shape("arrow", (scoop, landing), line="info", width_px=2.5))
    if math.hypot(*scoop) > 2 * radius_m:
        shapes.append(Shape("label", ((tool.x, tool.y - _SCOOP_M),), text="scoop"))
    bowl = Shape(
        "circle", (scoop,), _SCOOP_M, line="info", width_px=3, fill="" if tool.done else "sample"
    )
    return [*shapes, bowl, *cross(*scoop)]
