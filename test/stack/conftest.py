import pytest

from support.memory_rig import MemoryRig


@pytest.fixture
def rig(tmp_path):
    return MemoryRig(tmp_path)
