"""The templates of the world, the rover and RViz's view."""

from functools import cache

import jinja2

from assist_common.resources import resource
from assist_sim.world import arm_design
from assist_sim.world.motion import SENSOR_HZ, model_name, props_name
from assist_tasks import mars_arm


def render(name: str, **values: object) -> str:
    names = {"model_name": model_name, "props_name": props_name}
    arm = {"arm_design": arm_design, "arm_sizes": mars_arm}
    shared = {"zip": zip, "sensor_hz": SENSOR_HZ, **names, **arm}
    return _templates().get_template(name).render(shared | values)


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource()),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
