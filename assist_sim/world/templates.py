"""The templates of the world, the rover and RViz's view."""

import jinja2

from assist_common.resources import resource
from assist_sim.world.motion import SENSOR_HZ, model_name


def render(name: str, **values: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource()),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared = {"zip": zip, "sensor_hz": SENSOR_HZ, "model_name": model_name}
    return templates.get_template(name).render(shared | values)
