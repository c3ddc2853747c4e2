"""The small environment that `./assist` runs in: the offline libraries, no ROS and no Gazebo."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from assist_bringup.runtime.cache import PINS, Build, complete
from assist_common.cache import cache_folder, named_after
from assist_common.errors import AssistError

_PINS = PINS / "light.txt"
_PIP_OPTIONS = (
    *("--no-deps", "--ignore-installed", "--no-user"),
    "--no-compile",  # Python compiles the few modules that are used; the rest are 0.4 GB.
    *("--disable-pip-version-check", "--no-warn-script-location"),
)


def light_python() -> Path:
    """The environment's interpreter. The first call makes the environment."""
    base = str(Path(sys.executable).resolve())
    folder = named_after("light", _PINS.read_text(encoding="utf-8"), base, sys.version)
    return complete(folder, _fill) / "bin" / "python"


def without_user_packages() -> dict[str, str]:
    """Our environment variables, less those that would bring in another Python's packages."""
    return {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}


def bytecode_in_cache() -> dict[str, str]:
    """The variables that keep compiled modules in our cache, where the user wants none in sources.

    The libraries are installed uncompiled, so with no bytecode each start would take seconds more.
    """
    if not (os.environ.get("PYTHONDONTWRITEBYTECODE") and os.access(cache_folder(), os.W_OK)):
        return {}
    return {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache_folder() / "bytecode")}


def pip_install(pins: Path, build: Build) -> list[str | Path]:
    """pip's arguments. They also mend an installation that was interrupted."""
    return ["install", *_PIP_OPTIONS, "--cache-dir", build.downloads / "pip", "-r", pins]


def compile_policy(python: Path, build: Build, env: dict[str, str]) -> None:
    """So that no command has to. Our code comes last, as another Python's may lie beside it."""
    program = (
        "import sys; sys.path.append(sys.argv[1]); "
        "from assist_selector.policies.compiled import load; load()"
    )
    command: list[str | Path] = [python, "-c", program, Path(__file__).resolve().parents[2]]
    build.run("compiling the default policy", command, env)


def _fill(build: Build) -> None:
    import venv  # Every command starts here, and only the first needs it.

    venv.create(build.folder, symlinks=True)
    python = build.folder / "bin" / "python"
    env = without_user_packages()
    pip: list[str | Path] = ["-m", "pip"]
    if find_spec("ensurepip"):
        build.run("preparing a Python environment (once)", [python, "-m", "ensurepip"], env)
    elif (spec := find_spec("pip")) and spec.origin:  # Debian ships ensurepip apart from pip.
        pip = [Path(spec.origin).parent]
    else:
        raise AssistError(
            f"{sys.executable} has neither pip nor ensurepip; install one of them "
            "(on Debian and Ubuntu: apt install python3-venv)"
        )
    install = [python, *pip, *pip_install(_PINS, build)]
    build.run("installing the Python libraries (once, about 300 MB)", install, env)
    compile_policy(python, build, env)
