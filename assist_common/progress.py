"""Progress of a command, on a terminal. Anywhere else these show nothing and cost nothing."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any, TypeVar

T = TypeVar("T")
TICK_S = 0.5


def shown(items: Iterable[T], doing: str, unit: str, total: int | None = None) -> Iterable[T]:
    """Counts them as they are taken. It is a bar where their number is known."""
    if not _on_terminal():
        return items
    counted: Iterable[T] = _bar(iterable=items, desc=doing, unit=f" {unit}", total=total)
    return counted


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Names work that has no parts to count, and shows how long it has taken."""
    if not _on_terminal():
        yield
        return
    bar, done = _bar(desc=doing, bar_format="{desc} {elapsed}"), Event()

    def tick() -> None:
        while not done.wait(TICK_S):
            bar.refresh()

    (ticker := Thread(target=tick)).start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        bar.close()


def _on_terminal() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


def _bar(**options: Any) -> Any:
    from tqdm import tqdm

    return tqdm(leave=False, **options)
