"""How a report names an input: a file with its checksum."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path


def identify(source: Path | str) -> Future[str]:
    """In a thread, so that a long recording is read while other work goes on."""
    hasher = ThreadPoolExecutor(1)
    identity = hasher.submit(_identity, source)
    hasher.shutdown(wait=False)
    return identity


def _identity(source: Path | str) -> str:
    if isinstance(source, str) or not source.is_file():
        return getattr(source, "name", str(source))
    digest = hashlib.sha256()
    with source.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return f"{source.name}, SHA-256 {digest.hexdigest()}"
