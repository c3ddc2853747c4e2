"""Where the runtime's parts are, and the variables that make a process use them."""

import os
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from assist_bringup.runtime.cache import PINS
from assist_common.cache import named_after
from assist_common.resources import resource

SITE_PACKAGES = Path("lib/python3.11/site-packages")
PACKAGES = (
    "assist_bringup",
    "assist_common",
    "assist_data",
    "assist_learning",
    "assist_robot",
    "assist_selector",
    "assist_server",
    "assist_sim",
    "assist_study",
    "assist_tasks",
    "physio_bridge",
    "task_monitor",
    "teleop_ui",
)
_PLUG_IN_GROUPS = ("assist.policies", "assist.tasks")
# What a sourced ROS, conda or Qt installation leaves behind, and would mix into ours.
_FOREIGN = (
    *("AMENT_", "CMAKE_", "COLCON_", "CONDA_", "GZ_", "IGN_", "RMW_", "ROS_LOCALHOST_ONLY"),
    *("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN"),
)


@dataclass(frozen=True)
class Runtime:
    """`prefix` holds ROS and Gazebo, `messages` the built assist_msgs, `links` our own code."""

    prefix: Path
    messages: Path
    links: Path

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python"

    @property
    def rest(self) -> Path:
        """Complete once `prefix` has more than its core, which is ROS and what a service needs."""
        return self.prefix / "rest"

    def environment(self) -> dict[str, str]:
        prefix = self.prefix
        libraries = [self.messages / "lib", *sorted((prefix / SITE_PACKAGES).glob("ros_*.libs"))]
        return {
            "__EGL_VENDOR_LIBRARY_DIRS": f"{prefix}/share/glvnd/egl_vendor.d",
            **{k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN)},
            "PATH": f"{prefix}/bin:{prefix}/libexec/gz/sim10:{os.environ.get('PATH', os.defpath)}",
            "PYTHONPATH": f"{self.links}:{self.messages / SITE_PACKAGES}",
            "PYTHONNOUSERSITE": "1",
            "LD_LIBRARY_PATH": ":".join(map(str, libraries)),
            "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1",  # Else each Python restarts to set the above.
            "AMENT_PREFIX_PATH": f"{self.messages}:{prefix}",
            "ROS_DISTRO": "jazzy",
            "CONDA_PREFIX": str(prefix),
            "MESA_SHADER_CACHE_DIR": f"{prefix}/var",  # Another Mesa would resize a shared one.
            "OGRE2_RESOURCE_PATH": f"{prefix}/lib/OGRE-Next",
        }


def locate_runtime() -> Runtime:
    """The runtime that this version of the code needs, whether or not it exists yet."""
    prefix = named_after("runtime", *_texts(sorted([*PINS.glob("conda*"), *PINS.glob("pypi*")])))
    files = resource("assist_msgs", "msg").parent.glob("*/*")
    sources = sorted(path for path in files if path.suffix in (".msg", ".srv", ".action"))
    names = [path.name for path in sources]
    messages = named_after("messages", prefix.name, *names, *_texts(sources))
    return Runtime(prefix, messages, named_after("links", *map(str, own_code())))


def own_code() -> list[Path]:
    """Our packages and any plug-ins, without the libraries installed beside them."""
    root = Path(__file__).resolve().parents[2]
    paths = {root / name for name in PACKAGES}
    for entry in (entry for group in _PLUG_IN_GROUPS for entry in entry_points(group=group)):
        spec = find_spec(entry.module.partition(".")[0])
        if spec and spec.origin and entry.dist:
            module = Path(spec.origin)
            paths.add(module.parent if spec.submodule_search_locations else module)
            files = entry.dist.files or ()
            paths |= {Path(f.locate()).parent for f in files if f.name == "entry_points.txt"}
    return sorted(path.resolve() for path in paths)


def _texts(paths: list[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths]
