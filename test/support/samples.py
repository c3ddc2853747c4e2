"""The folders in test/formats that earlier releases stored."""

import shutil
from pathlib import Path

FORMATS = Path(__file__).parents[1] / "formats"


def sample(name, folder):
    """A copy of the sample in `folder`, which a test may change."""
    if (FORMATS / name).is_dir():
        return shutil.copytree(FORMATS / name, folder)
    shutil.unpack_archive(FORMATS / f"{name}.tar.xz", folder)
    return folder
