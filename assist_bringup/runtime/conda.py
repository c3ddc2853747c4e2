"""Install pinned conda-forge packages."""

import asyncio
import sys
from pathlib import Path

import rattler

from assist_bringup.runtime.cache import PINS
from assist_common.errors import AssistError


def install_conda_packages(prefix: Path, downloads: Path, *pin_files: str) -> None:
    """Packages that `prefix` has, and the files do not name, are removed."""
    texts = [(PINS / name).read_text(encoding="utf-8") for name in pin_files]
    pins = {line for text in texts for line in text.splitlines() if not line.startswith("#")}
    try:
        asyncio.run(_install(pins, prefix, downloads))
    except Exception as error:  # rattler's errors share no base class.
        raise AssistError(
            f"could not install the conda-forge packages: {error}\n"
            "Check the network and free space, then run the command again: downloads are kept."
        ) from None


async def _install(pins: set[str], prefix: Path, downloads: Path) -> None:
    """The pins come from one solution, so they are looked up rather than solved again."""
    gateway = rattler.Gateway(cache_dir=downloads / "index")
    names = [pin.partition("=")[0] for pin in pins]
    found = await gateway.query(["conda-forge"], ["linux-64", "noarch"], names, recursive=False)
    records = {
        f"{record.name.normalized}={record.version}={record.build}": record
        for platform in found
        for record in platform
    }
    if missing := sorted(pins - records.keys()):
        raise LookupError(f"the channel has no {missing[0]}")
    await rattler.install(
        [records[pin] for pin in pins],
        prefix,
        cache_dir=downloads / "conda",
        show_progress=sys.stderr.isatty(),
    )
