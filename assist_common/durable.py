"""Small files that a power cut leaves old or new, and that their folder's owner can always use."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path


def replace_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    draft.unlink(missing_ok=True)  # One that was left behind has its own mode and owner.
    with open(draft, "wb", opener=partial(open_for_owner, mode=mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def open_for_owner(path: str | Path, flags: int, mode: int = 0o600) -> int:
    """An `opener` for `open`. What root writes in another user's folder becomes that user's.

    That user may have put a link there, so root follows none.
    """
    folder = Path(path).parent.stat()
    if os.geteuid() != 0 or folder.st_uid == 0:
        return os.open(path, flags, mode)
    descriptor = os.open(path, flags | os.O_NOFOLLOW, mode)
    if os.fstat(descriptor).st_nlink == 1:
        with suppress(OSError):  # Root may not give files away on NFS, or in some containers.
            os.fchown(descriptor, folder.st_uid, folder.st_gid)
    return descriptor
