"""From a mission to a run's folder and its processes, for both ways to run."""

from pathlib import Path

from assist_bringup.processes.lockstep import can_step, in_lockstep
from assist_bringup.processes.process_list import Parameters, Process, process_list
from assist_common.mission.file import write_mission
from assist_common.mission.model import Mission
from assist_common.stops.rules import SUPERVISOR
from assist_data.output import make_private, new_folder, numbered_folder, writing_run
from assist_server.accounts.access import Endpoint
from assist_server.accounts.users import invite
from assist_sim.simulator import CAMERA_HZ_HEADLESS, CAMERA_HZ_PANELS, Gazebo, prepare_simulator

# Above this the nodes' control loops fall behind the simulated time on two cores.
UNWATCHED_SPEED = 6.0
MIN_SPEED, MAX_SPEED = 0.01, 50.0


def run_folder(out: Path | None) -> Path:
    return (new_folder(out) if out else numbered_folder(Path("runs"), "run")).resolve()


def prepare_run(
    mission: Mission,
    out: Path,
    *,
    gazebo: Gazebo = "jetty",
    speed: float | None = None,
    console: Parameters | None = None,
    web: Endpoint | None = None,
    gui: bool = False,
    namespace: str = "",
    may_step: bool = False,
) -> list[Process]:
    """Write the mission and its world into `out`, and list the processes that run them.

    With no `speed`, a mission with a human in it runs in real time and any other runs faster.
    With `may_step`, one that nobody watches and that has nothing real in it goes in lockstep.
    """
    humans = not all(operator.simulated for operator in mission.operators)
    watched = gui or console is not None or web is not None or humans
    stepped = may_step and not watched and can_step(mission)
    if speed is None and stepped:
        speed = 0.0
    elif speed is None:
        real_time = watched or mission.simulated_rovers != mission.rovers
        speed = 1.0 if real_time else max(1.0, UNWATCHED_SPEED / len(mission.rovers))
    simulator = None
    make_private(out)
    with writing_run(out):
        write_mission(mission, out / "mission.yaml")
        if mission.simulated_rovers and not stepped:  # A stepped simulator writes its own world.
            simulator = prepare_simulator(
                mission,
                out,
                gazebo=gazebo,
                speed=speed,
                camera_hz=CAMERA_HZ_PANELS if watched else CAMERA_HZ_HEADLESS,
                gui=gui,
                namespace=namespace,
            )
    processes = process_list(
        mission, out, gazebo=gazebo, simulator=simulator, console=console, web=web
    )
    return in_lockstep(processes, speed) if stepped else processes


def invitation(out: Path, url: str, seat: str | None) -> str:
    """A line with the link that signs in whoever started the run, as a supervisor."""
    link = invite(out, url, seat or SUPERVISOR, "supervisor")
    return f"open this link, which signs you in: {link}"
