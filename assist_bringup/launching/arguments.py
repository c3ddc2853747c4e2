"""The arguments of mars_site.launch.py."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from assist_bringup.processes.liveness import HANG_LIMIT_S, MAX_HANG_LIMIT_S, MIN_HANG_LIMIT_S
from assist_bringup.processes.plan import MAX_SPEED, MIN_SPEED
from assist_common.settings import Name, Pattern, Range, parse
from assist_server.accounts.access import Endpoint, endpoint_of

# Each name with its default and its description. Empty means not given.
WEB_ARGUMENTS = {
    "web": ("", "Serve the console to browsers at HOST:PORT; PORT alone means loopback."),
    "web_cert": ("", "A PEM certificate, to serve with TLS."),
    "web_key": ("", "Its key, unless that is in the same file."),
    "web_proxy": ("", "The https address of a proxy before the server."),
}
ARGUMENTS = {
    "mission": ("", "The mission file; empty for the sample run."),
    "gui": ("true", "Open Gazebo's own window."),
    "rviz": ("false", "Open RViz, with the rovers, terrain, routes, goals and who has control."),
    "headless": ("false", "Open no window at all, and seat nobody."),
    "rovers": ("", "The number of robots; empty for the mission's."),
    "policy": ("", "How operators are chosen; empty for the mission's."),
    "seed": ("", "Seeds the site, the tasks and the choices; empty for the mission's."),
    "recoveries": ("", "Repeat the mission until so many are scored; empty for the mission's."),
    "record": ("", "Record a bag (true or false); empty for the mission's setting."),
    "out": ("", "A new or empty folder for the results; empty for runs/run_NNN."),
    "speed": ("", "Times real time; empty for 1 when a human takes part, else faster."),
    "operator": ("", "Sit as this operator of the mission; empty to sit as one more."),
    "hang_limit": (f"{HANG_LIMIT_S:g}", "Kill a process that shows no life for so many seconds."),
    "namespace": ("", "A namespace for every node and topic but /clock, /tf and /diagnostics."),
    "network": ("false", "Talk to other hosts; anybody on the network can then command a robot."),
    **WEB_ARGUMENTS,
}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_NAMESPACE = Pattern(
    r"/?([A-Za-z][A-Za-z0-9_]*(/|$))*", "names joined by slashes, such as lab/bench_1"
)


@dataclass(frozen=True, kw_only=True)
class Arguments:
    mission: Path | None = None
    gui: bool = True
    rviz: bool = False
    headless: bool = False
    rovers: int | None = None
    policy: str | None = None
    seed: int | None = None
    recoveries: int | None = None
    record: bool | None = None
    out: Path | None = None
    speed: Annotated[float, Range(MIN_SPEED, MAX_SPEED)] | None = None
    operator: Name | None = None
    hang_limit: Annotated[float, Range(MIN_HANG_LIMIT_S, MAX_HANG_LIMIT_S)] = HANG_LIMIT_S
    namespace: Annotated[str, _NAMESPACE] = ""
    network: bool = False

    @property
    def reach(self) -> str:
        return "open to the network" if self.network else "this machine only"


def full_namespace(configurations: Mapping[str, str], namespace: str) -> str:
    """Ours, inside any that an including launch file has pushed."""
    names = f"{configurations.get('ros_namespace') or ''}/{namespace}".split("/")
    return "/" + "/".join(filter(None, names))


def read_endpoint(given: Mapping[str, str]) -> Endpoint | None:
    return endpoint_of(*(given.get(name, "") for name in WEB_ARGUMENTS))


def read_arguments(given: Mapping[str, str]) -> Arguments:
    """From a launch context's configurations, which are all text."""
    names = [name for name in ARGUMENTS if name not in WEB_ARGUMENTS]
    values: dict[str, object] = {name: given[name] for name in names if given.get(name)}
    for name in values.keys() & {"gui", "headless", "network", "record", "rviz"}:
        values[name] = _FLAGS.get(given[name].lower(), given[name])
    return parse(Arguments, values)
