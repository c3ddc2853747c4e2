"""What this machine has and lacks. Nothing here downloads or changes anything."""

import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec

from assist_bringup.runtime.cache import is_complete
from assist_bringup.runtime.display import has_display
from assist_bringup.runtime.environment import Runtime, locate_runtime
from assist_bringup.runtime.prepare import NEEDED_GB, platform_problem
from assist_common.cache import cache_folder
from assist_common.errors import AssistError
from assist_common.findings import Finding
from assist_common.optional import install_command
from assist_sim.classic import classic_environment
from assist_sim.simulator import JETTY

_LIBRARIES = {
    **{name: name for name in ("numpy", "scipy", "numba", "matplotlib", "jinja2", "tqdm")},
    **{name: name for name in ("statsmodels", "rosbags", "mcap", "lz4", "zstandard", "rasterio")},
    "PIL": "pillow",
    "yaml": "pyyaml",
}
_CORE_MODULES = "sqlite3, rclpy, assist_msgs.msg, pylsl"
_OTHER_MODULES = ", gz.transport, PyQt5.QtWidgets"
_HUMBLE_PACKAGES = ("gazebo_ros", "gazebo_plugins", "rqt_gui", "rqt_gui_py", "tf2_ros_py")


def examine() -> Iterator[Finding]:
    humble = _humble()
    for finding in _without_ros():
        spare = humble.state == "ok" and finding.state == "missing"  # ros2 launch works as it is.
        yield replace(finding, state="note") if spare else finding
    yield humble


def _without_ros() -> Iterator[Finding]:
    yield _libraries()
    if problem := platform_problem():
        yield Finding("platform", "missing", f"{problem}; the offline commands still work")
    else:
        yield Finding("platform", "ok", platform.platform())
        yield from _runtime(locate_runtime())
    if has_display():
        yield Finding("display", "ok", "the panels can open")
    else:
        yield Finding("display", "note", "none, so runs are headless; use a desktop, or ssh -X")
    if shutil.which("Xvfb"):
        yield Finding("Xvfb", "ok", "installed")
    else:
        cure = "window tests and a headless ros2 launch need it; run: apt install xvfb"
        yield Finding("Xvfb", "note", cure)


def _libraries() -> Finding:
    if absent := [package for module, package in _LIBRARIES.items() if not find_spec(module)]:
        return Finding("libraries", "missing", f"run: {install_command(*absent)}")
    return Finding("libraries", "ok", f"Python {platform.python_version()} has them all")


def _runtime(runtime: Runtime) -> Iterator[Finding]:
    if not is_complete(runtime.prefix):
        yield _room()
    if not all(map(is_complete, (runtime.prefix, runtime.messages))):
        yield Finding("runtime", "missing", "not set up; run: assist setup")
        return
    mend = f"delete {runtime.prefix} and {runtime.messages}, then run: assist setup"
    whole = is_complete(runtime.rest)
    imports = f"import sys, {_CORE_MODULES}{_OTHER_MODULES if whole else ''}; print(sys.prefix)"
    probes = {"runtime": [str(runtime.python), "-P", "-c", imports]}
    if whole:
        probes["Gazebo"] = [JETTY, "--version"]
    else:
        yield Finding("Gazebo", "note", "not set up; a service for real robots needs none")
    for name, command in probes.items():
        try:
            said = subprocess.check_output(
                command, env=runtime.environment(), stderr=subprocess.STDOUT, text=True
            )
            yield Finding(name, "ok", said.partition("\n")[0])
        except (OSError, subprocess.CalledProcessError) as error:
            reason = str(getattr(error, "output", "") or error).strip().rpartition("\n")[2]
            yield Finding(name, "missing", f"{reason}; {mend}")


def _room() -> Finding:
    cache = cache_folder()
    existing = next(folder for folder in (cache, *cache.parents) if os.access(folder, os.F_OK))
    free_gb = shutil.disk_usage(existing).free / 1e9
    if os.access(existing, os.W_OK) and free_gb >= NEEDED_GB:
        return Finding("cache", "ok", f"{free_gb:.0f} GB free for {cache}")
    cure = f"set ASSIST_CACHE to a folder that you can write, with {NEEDED_GB} GB free"
    return Finding("cache", "missing", f"{cache} cannot hold the runtime; {cure}")


def _humble() -> Finding:
    if os.environ.get("ROS_DISTRO") != "humble":
        return Finding("Humble", "note", "not sourced; only ros2 launch needs it")
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    absent = [
        f"ros-humble-{name.replace('_', '-')}"
        for name in _HUMBLE_PACKAGES
        if not any(os.access(f"{prefix}/share/{name}", os.F_OK) for prefix in prefixes)
    ]
    if absent:
        return Finding("Humble", "missing", f"run: apt install {' '.join(absent)}")
    try:
        classic_environment()
    except AssistError as error:
        return Finding("Humble", "missing", str(error))
    return Finding("Humble", "ok", "has gazebo_ros and rqt")
