"""The list of a run's processes, or a service's, which both routes start."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, IntEnum
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.settings import suggest
from assist_server.accounts.access import Endpoint
from assist_sim.simulator import Gazebo, Simulator

Parameters = Mapping[str, str | bool | int | float]


class Life(Enum):
    """What a process's exit means for the run."""

    RESTARTED = "it is started again"
    VITAL = "the run has failed"
    DECISIVE = "the run is over, unless it was killed; its standard output is the run's"
    WINDOW = "closed, the run is over; crashed, it is started again"
    OPTIONAL = "nothing, unless it hung"


class Stage(IntEnum):
    """The order of shutdown: the routers' final stop must reach the wheels and the bag."""

    COMMANDERS = 0
    ROUTERS = 1
    LISTENERS = 2
    SIMULATOR = 3
    SCREEN = 4


@dataclass(frozen=True, kw_only=True)
class Process:
    """One of `NODES` with its ROS parameters, or else a plain `command`."""

    name: str
    part: str
    node: str = ""
    parameters: Parameters = field(default_factory=dict)
    command: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    life: Life = Life.RESTARTED
    stage: Stage = Stage.COMMANDERS
    greeting: tuple[str, ...] = field(default=(), repr=False)  # Said once it is up; may be secret.

    @property
    def ros_name(self) -> str:
        """A name for a node that runs once for each robot; others keep their own."""
        return self.name if "rover" in self.parameters else ""


def process_list(
    mission: Mission,
    out: Path,
    *,
    gazebo: Gazebo = "jetty",
    simulator: Simulator | None = None,
    console: Parameters | None = None,
    web: Endpoint | None = None,
) -> list[Process]:
    """`out` is the run's folder. `console` holds the parameters of a window, if one is wanted."""
    processes = [
        *_simulation(gazebo, simulator),
        *_rovers(mission, gazebo),
        *_help(mission, web),
        _node("mission_watch", "watch", life=Life.DECISIVE, stage=Stage.LISTENERS),
    ]
    if console is not None:
        processes.append(window(console))
    if web:
        processes.append(_server(web))
    return _with_shared(processes, mission, out, {})


def service_list(
    mission: Mission,
    out: Path,
    *,
    gazebo: Gazebo = "jetty",
    simulator: Simulator | None = None,
    web: Endpoint | None = None,
    wanted: Sequence[str] = (),
) -> list[Process]:
    """As for a run, but external robots share one router, and the watch goes with the selector.

    `wanted` is as for `only`.
    """
    external = [rover.id for rover in mission.rovers if _is_on_ros(rover)]
    named = [rover for rover in external if rover in wanted]
    fleet = "*" if not wanted or "rover" in wanted else ",".join(named) if named[1:] else ""
    shared = external if fleet else []
    everything = [
        *_simulation(gazebo, simulator),
        *(p for p in _rovers(mission, gazebo) if p.parameters.get("rover") not in shared),
        *_help(mission, web),
        _node("mission_watch", "selector", life=Life.DECISIVE, stage=Stage.LISTENERS),
    ]
    processes = only(everything, wanted)
    if fleet and external:
        router = _node("control_router", "rover", stage=Stage.ROUTERS)
        processes.append(replace(router, parameters={"rovers": fleet}))
    if web:
        processes.append(_server(web))
    return _with_shared(processes, mission, out, {"service": True})


def with_bus(processes: Sequence[Process], server: tuple[str, ...], address: str) -> list[Process]:
    """Adds the NATS server, which ends last, and the part that joins the service to it."""
    shared = next(process for process in processes if process.node == "selector").parameters
    bridge = replace(_node("bus_bridge", "selector"), parameters={**shared, "bus": address})
    nats = Process(name="nats", part="selector", command=server, stage=Stage.SIMULATOR)
    return [*processes, bridge, nats]


def needs_ros(mission: Mission) -> bool:
    sources = (source for operator in mission.operators for source in operator.sources)
    on_topics = any(source.kind == "topic" for source in sources)
    return on_topics or not all(rover.remote for rover in mission.rovers)


def in_one_hub(processes: Sequence[Process], more: Parameters) -> list[Process]:
    """One process, with no ROS, in place of all the nodes."""
    nodes = [process for process in processes if process.node]
    settings = {key: value for each in nodes for key, value in each.parameters.items()}
    settings |= {**more, "parts": ",".join(process.node for process in nodes)}
    greeting = tuple(line for process in processes for line in process.greeting)
    hub = _node("hub", "hub", life=Life.DECISIVE)
    programs = (process for process in processes if not process.node)
    return [*programs, replace(hub, parameters=settings, greeting=greeting)]


def _is_on_ros(rover: Rover) -> bool:
    """A team's own robot whose router runs here. An agent holds its robot's."""
    return rover.external and not rover.remote


def _with_shared(
    processes: Sequence[Process], mission: Mission, out: Path, more: Parameters
) -> list[Process]:
    shared: Parameters = {
        **more,
        "mission": str(out / "mission.yaml"),
        "out": str(out),
        "use_sim_time": bool(mission.simulated_rovers),
    }
    return [replace(p, parameters={**shared, **p.parameters}) if p.node else p for p in processes]


def window(parameters: Parameters, *, name: str = "console", life: Life = Life.WINDOW) -> Process:
    return Process(name=name, part="console", node="console", parameters=parameters, life=life)


def once_listening(processes: Sequence[Process], *lines: str) -> list[Process]:
    """The same, but the lines are said once the web server answers."""
    return [replace(p, greeting=lines) if p.node == "web" else p for p in processes]


def check_parts(mission: Mission, wanted: Sequence[str]) -> None:
    known = {label for process in process_list(mission, Path()) for label in _labels(process)}
    for word in wanted:
        if word not in known:
            raise InputError(f"--only: this mission has no part {word}; {suggest(word, known)}")


def only(processes: Sequence[Process], wanted: Sequence[str]) -> list[Process]:
    """Those whose part or robot is wanted, the watch, which tells when to end, and any server."""
    return [p for p in processes if not wanted or _labels(p) & {*wanted, "watch", "web"}]


def _labels(process: Process) -> set[str]:
    return {process.part, str(process.parameters.get("rover", process.part))}


def _node(
    node: str,
    part: str,
    *,
    rover: str = "",
    life: Life = Life.RESTARTED,
    stage: Stage = Stage.COMMANDERS,
) -> Process:
    name, parameters = (f"{node}_{rover}", {"rover": rover}) if rover else (node, {})
    return Process(name=name, part=part, node=node, parameters=parameters, life=life, stage=stage)


def _server(web: Endpoint) -> Process:
    return replace(_node("web", "web"), parameters={k: v for k, v in asdict(web).items() if v})


def _simulation(gazebo: Gazebo, simulator: Simulator | None) -> Iterator[Process]:
    if simulator is None:
        return
    server = Process(
        name="simulator",
        part="rover",
        command=simulator.server,
        environment=simulator.environment,
        life=Life.VITAL,
        stage=Stage.SIMULATOR,
    )
    yield server
    if simulator.viewer:
        yield replace(server, name="viewer", command=simulator.viewer, life=Life.OPTIONAL)
    if simulator.relay:
        yield replace(server, name="ros_gz", command=simulator.relay, life=Life.RESTARTED)
    bridges = {"jetty": "gz_bridge", "classic": "classic_bridge", "ros_gz": "sim_bridge"}
    yield _node(bridges[gazebo], "rover", stage=Stage.SIMULATOR)


def _rovers(mission: Mission, gazebo: Gazebo) -> Iterator[Process]:
    for rover in (rover for rover in mission.rovers if not rover.remote):
        yield _node("control_router", "rover", rover=rover.id, stage=Stage.ROUTERS)
        if not rover.external:
            yield _node("base", "rover", rover=rover.id, stage=Stage.LISTENERS)
            yield _node("task_monitor", "rover", rover=rover.id)
            yield _node("executive", "rover", rover=rover.id)
    if gazebo != "jetty" and mission.simulated_rovers:  # The private runtime has no tf2_msgs.
        yield _node("transforms", "rover")


def _help(mission: Mission, web: Endpoint | None) -> Iterator[Process]:
    yield _node("selector", "selector")
    if any(map(_is_on_ros, mission.rovers)):
        yield _node("help_action", "selector")
    link = {"console_url": web.link} if web else {}
    yield replace(_node("escalation", "selector"), parameters=link)
    if mission.memory:
        yield _node("site_memory", "selector")
    if mission.apprentice:
        yield _node("apprentice", "selector")
    yield _node("physio_bridge", "physio")
    if any(operator.simulated for operator in mission.operators):
        yield _node("simulated_operators", "operators")
    if mission.record.bag:
        yield _node("recorder", "recorder", stage=Stage.LISTENERS)
