"""The selector's state on disk, so that a restart reads only the end of the journal.

It is a cache and no format: any other code than that which wrote it starts from the journal.
"""

import copyreg
import hashlib
import inspect
import io
import os
import pickle
import sys
from functools import cache
from pathlib import Path

import numpy as np

import assist_common
from assist_common.durable import replace_file
from assist_common.records import Indicators
from assist_selector.journal import FILE_NAME as JOURNAL
from assist_selector.journal import Mark, has_mark
from assist_selector.state import SelectorState

FILE_NAME = "selector.snapshot"
EVERY = 400  # Entries of the journal.


def write_snapshot(folder: Path, state: SelectorState, mark: Mark) -> None:
    """Raises whatever the disk, or a plug-in that cannot be pickled, raises."""
    pickler = pickle.Pickler(stream := io.BytesIO())
    # People's latest readings are of no use after a restart, and nothing would erase them.
    pickler.dispatch_table = {**copyreg.dispatch_table, Indicators: lambda _: (Indicators, ())}
    pickler.dump((mark, state))
    content = stream.getvalue()
    replace_file(folder / FILE_NAME, _seal(state, content) + content, 0o600)


def read_snapshot(folder: Path, blank: SelectorState) -> tuple[int, SelectorState]:
    """The number of entries that the state holds, and the state: `blank` if none can be used."""
    path = folder / FILE_NAME
    try:
        if path.stat().st_uid == os.getuid():  # Reading a pickle runs what its writer chose.
            stored = path.read_bytes()
            seal, content = stored[:32], stored[32:]
            if seal == _seal(blank, content):
                mark, state = pickle.loads(content)
                if has_mark(folder / JOURNAL, mark):
                    return mark.number, state
    except Exception:  # A plug-in's own unpickling can raise anything. The journal has it all.
        pass
    return 0, blank


def _seal(state: SelectorState, content: bytes) -> bytes:
    """Ties the content to the code that wrote it."""
    policy = Path(inspect.getfile(type(state.policy.policy)))
    return hashlib.sha256(_code(policy) + content).digest()


@cache
def _code(policy: Path) -> bytes:
    folders = Path(__file__).parent, Path(assist_common.__file__).parent
    sources = [path for each in folders for path in each.rglob("*.py")]
    digest = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    for path in sorted([*sources, *policy.parent.glob("*.py")]):
        digest.update(path.read_bytes())
    return digest.digest()
