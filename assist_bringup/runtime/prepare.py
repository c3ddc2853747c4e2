"""Make whatever part of the runtime is missing."""

import platform
import shutil
import sys
from functools import partial

from assist_bringup.runtime.cache import PINS, Build, complete
from assist_bringup.runtime.environment import Runtime, locate_runtime, own_code
from assist_bringup.runtime.light import PIP_OPTIONS
from assist_common.errors import AssistError
from assist_common.resources import resource
from assist_common.terminal import say

NEEDED_GB = 7
_WHEEL_BUILD_PREFIX = b"/opt/python/cp311-cp311"


def platform_problem() -> str:
    """Why the runtime cannot run on this machine, or nothing."""
    library, version = platform.libc_ver()
    if (sys.platform, platform.machine(), library) != ("linux", "x86_64", "glibc"):
        return f"the runtime needs Linux on x86-64 with glibc, and this is {platform.platform()}"
    if tuple(map(int, version.split(".")[:2])) < (2, 28):
        return f"the runtime needs glibc 2.28 or later, and this machine has {version}"
    return ""


def prepare_runtime() -> Runtime:
    runtime = locate_runtime()
    complete(runtime.prefix, partial(_install, runtime))
    complete(runtime.messages, partial(_build_messages, runtime))
    complete(runtime.links, _link_own_code)
    return runtime


def _install(runtime: Runtime, build: Build) -> None:
    if problem := platform_problem():
        raise AssistError(f"{problem}; use ros2 launch on ROS 2 Humble instead")
    if any(character.isspace() or character in ":;" for character in str(build.folder)):
        raise AssistError(
            f"ROS cannot build in {build.folder.parent}; "
            "set ASSIST_CACHE to a folder with no space, colon or semicolon in its path"
        )
    say(f"setting up ROS 2 and Gazebo in {build.folder} (once, about {NEEDED_GB} GB)")
    say("[1/3] installing Gazebo, Qt and Python from conda-forge (1.1 GB to download)")
    from assist_bringup.runtime.conda import install_conda_packages  # Only set-up needs rattler.

    install_conda_packages(build.folder)
    pip = [runtime.python, "-m", "pip", "install", *PIP_OPTIONS, "--no-warn-script-location"]
    build.run(
        "[2/3] installing ROS 2 and the Python libraries from PyPI",
        [*map(str, pip), "-r", PINS / "pypi.txt"],
        runtime.environment(),
    )
    for path in (build.folder / "share").glob("*/cmake/*.cmake"):
        if _WHEEL_BUILD_PREFIX in (text := path.read_bytes()):
            path.write_bytes(text.replace(_WHEEL_BUILD_PREFIX, bytes(build.folder)))


def _build_messages(runtime: Runtime, build: Build) -> None:
    work = build.folder / "build"
    source = shutil.copytree(resource("assist_msgs"), work / "source")
    env = runtime.environment()
    options = {
        "CMAKE_INSTALL_PREFIX": build.folder,
        "CMAKE_PREFIX_PATH": runtime.prefix,
        "CMAKE_C_COMPILER": runtime.prefix / "bin" / "gcc",
        "CMAKE_CXX_COMPILER": runtime.prefix / "bin" / "g++",
        "CMAKE_C_FLAGS": "-O1",
        "CMAKE_CXX_FLAGS": "-O1",
        "Python3_EXECUTABLE": runtime.python,
        "BUILD_TESTING": "OFF",
    }
    configure = ["cmake", "-GNinja", f"-S{source}", f"-B{work}"]
    configure += [f"-D{name}={value}" for name, value in options.items()]
    build.run("[3/3] preparing to build assist_msgs", configure, env)
    build.run("[3/3] building assist_msgs", ["ninja", "-C", work, "install"], env)
    shutil.rmtree(work)


def _link_own_code(build: Build) -> None:
    for path in own_code():
        (build.folder / path.name).symlink_to(path)
