"""The folders in test/formats that earlier releases stored."""

import shutil
from pathlib import Path

from assist_data.bag.reader import BagReader

FORMATS = Path(__file__).parents[1] / "formats"
SAMPLES = FORMATS.with_name("samples")  # Made-up files, as other programs write them.


def sample(name, folder):
    """A copy of the sample in `folder`, which a test may change."""
    if (FORMATS / name).is_dir():
        return shutil.copytree(FORMATS / name, folder)
    shutil.unpack_archive(FORMATS / f"{name}.tar.xz", folder)
    return folder


def all_records(bag):
    reader = BagReader(bag)
    found = [reader.record_of(each) for each in reader.messages(lambda t: "assist_msgs" in t)]
    assert reader.notes == []
    return [record for record in found if record is not None]
