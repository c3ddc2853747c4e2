"""Make a Python 3.10 with the libraries of oldest.txt in the cache, and print its path."""

import asyncio
from pathlib import Path

import rattler

from assist_bringup.runtime.cache import Build, complete
from assist_common.cache import named_after

PINS = Path(__file__).with_name("oldest.txt")


async def install_python(build: Build) -> None:
    specs = ["python=3.10", "pip", "pyyaml=5.4.1"]  # PyPI has no PyYAML 5.4 for Python 3.10.
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, build.folder, cache_dir=build.downloads, show_progress=False)


def fill(build: Build) -> None:
    asyncio.run(install_python(build))
    pip = [build.folder / "bin" / "python", "-m", "pip", "install", "--no-compile"]
    build.run("installing the oldest libraries", [*pip, "-r", PINS])


print(complete(named_after("oldest", PINS.read_text()), fill) / "bin" / "python")
