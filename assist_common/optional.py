"""Import a library that only some features need."""

import shlex
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from assist_common.errors import AssistError

# Left free, pip brings numpy 2, with which Ubuntu 22.04's scipy and Humble's messages do not load.
_HELD = ("numpy", "scipy")


def require(module: str, purpose: str, package: str = "") -> Any:
    """The module, or an error that says how to install its pip package."""
    try:
        return import_module(module)
    except ImportError as error:
        name = package or module.partition(".")[0]
        raise AssistError(
            f"{purpose} needs {name} ({error}); install it with: {install_command(name)}"
        ) from None


def install_command(*packages: str) -> str:
    """A command that adds the packages to this Python, and leaves its numpy and scipy alone."""
    from importlib.metadata import PackageNotFoundError, version  # It is slow to load.

    held = []
    for name in _HELD:
        with suppress(PackageNotFoundError):
            held.append(f"{name}=={version(name)}")
    return shlex.join([sys.executable, "-m", "pip", "install", *packages, *held])
