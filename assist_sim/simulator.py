"""Write a mission's world, and say how to start Gazebo on it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from assist_common.mission.model import Mission
from assist_sim.ros_gz import relay_command
from assist_sim.site import CHASSIS, site_for
from assist_sim.site.picture import SUN
from assist_sim.world.build import build_of
from assist_sim.world.motion import SENSOR_HZ, placement
from assist_sim.world.scenery import write_scenery, write_slab
from assist_sim.world.templates import render

CAMERA_HZ_PANELS = 10.0
CAMERA_HZ_HEADLESS = 1.0
STEP_S = 0.02
_CLASSIC_ARM_STEP_S = 0.01  # With a longer one, its fingers can sink into a sample.
JETTY = "gz-sim-main"  # What `gz sim` starts, unless its path has a space.

Gazebo = Literal["jetty", "classic", "ros_gz"]  # The last is Jetty's world, in the system's Gazebo.


@dataclass(frozen=True, kw_only=True)
class Simulator:
    """Commands for the server and its optional window, and what to add to their environment."""

    world: Path
    server: tuple[str, ...]
    viewer: tuple[str, ...] | None
    environment: dict[str, str]
    relay: tuple[str, ...] | None = None  # A program that carries its topics to ROS.


def world_file(out: Path) -> Path:
    return out.resolve() / "world" / "mars_site.sdf"


def prepare_simulator(
    mission: Mission,
    out: Path,
    *,
    gazebo: Gazebo,
    speed: float,
    camera_hz: float,
    gui: bool = False,
    namespace: str = "",
    stepped: bool = False,
) -> Simulator:
    """Write `out`/world, with the rovers in it.

    `speed` is times real time, 0 for as fast as possible. `camera_hz` is in simulated time, 0 for
    no camera; one as slow as a headless run's has half the size. `namespace` is the stack's, for
    Classic's plugins and for ros_gz. A `stepped` world has no plugins for wheels or poses: it is
    for the bridge that runs Jetty itself.
    """
    world = world_file(out)
    folder = world.parent
    folder.mkdir(parents=True, exist_ok=True)
    site = site_for(mission)
    rovers = [rover.id for rover in mission.simulated_rovers]
    builds = [*map(build_of, mission.simulated_rovers)]
    starts = zip(builds, site.start_poses(len(rovers)), strict=True)
    placed = [(build, placement(site, pose, build.chassis)) for build, pose in starts]
    arms = [rover.id for rover in mission.simulated_rovers if rover.arm]
    watched = camera_hz > CAMERA_HZ_HEADLESS
    clock_hz = _clock_hz(speed)
    namespace = f"/{namespace.strip('/')}".rstrip("/")
    text = render(
        "worlds/mars_site.sdf.jinja",
        gazebo="classic" if gazebo == "classic" else "jetty",
        gui=gui,
        namespace=namespace,
        speed=speed,
        stepped=stepped,
        step_s=_CLASSIC_ARM_STEP_S if arms and gazebo == "classic" else STEP_S,
        gravity_mps2=mission.site.gravity_mps2,
        clock_hz=clock_hz,
        camera_hz=camera_hz,
        pixels=[side if watched else side // 2 for side in CHASSIS.camera_pixels],
        shadows=watched and bool(arms) and gazebo != "classic",  # Its cameras show none.
        folder=folder,
        site=site,
        sun=SUN,
        scenery=write_scenery(site, folder, seen=gui or camera_hz > 0),
        rovers=dict(zip(rovers, placed, strict=True)),
    )
    world.write_text(text, encoding="utf-8")
    if arms and (gui or camera_hz):
        write_slab(site, folder)
    if gazebo == "classic":
        return _classic(world, gui, clock_hz, namespace if arms else None)
    if gazebo == "jetty":
        return _gz((JETTY,), world, gui)
    relay = relay_command(folder, rovers, arms, namespace)
    return replace(_gz(("gz", "sim"), world, gui), relay=relay)


def _clock_hz(speed: float) -> float:
    """Clock messages a simulated second. Every node pays for each, so a fast run gets fewer."""
    return 2.0 * SENSOR_HZ if 0 < speed <= 2 else float(SENSOR_HZ)


def _gz(program: tuple[str, ...], world: Path, gui: bool) -> Simulator:
    return Simulator(
        world=world,
        server=(*program, "-s", "-r", "--headless-rendering", "-v", "1", str(world)),
        viewer=(*program, "-g", "-v", "1") if gui else None,
        environment={},
    )


def _classic(world: Path, gui: bool, clock_hz: float, factory: str | None) -> Simulator:
    """`factory` is the namespace for the services that lay props out, if any are to be."""
    loading, naming = [], []
    if factory is not None:
        loading = ["-s", "libgazebo_ros_factory.so"]
        for service in ("spawn_entity", "delete_entity"):
            naming += ["--remap", f"{service}:={factory}/sim/{service}"]
    return Simulator(
        world=world,
        server=(
            *("gzserver", str(world), "--verbose", "-s", "libgazebo_ros_init.so", *loading),
            *("--ros-args", "--param", f"publish_rate:={clock_hz:.1f}", *naming, "--"),
        ),
        viewer=("gzclient",) if gui else None,
        environment={"GAZEBO_MODEL_DATABASE_URI": ""},
    )
