"""The user's cache. `./assist` imports this before any library is installed."""

import hashlib
import os
from pathlib import Path


def cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("ASSIST_CACHE") or shared / "assist").resolve()


def named_after(kind: str, *contents: str) -> Path:
    """A folder whose name changes with `contents`, so that versions never share one."""
    digest = hashlib.sha256("\0".join(contents).encode()).hexdigest()
    return cache_folder() / f"{kind}-{digest[:12]}"
