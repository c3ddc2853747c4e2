"""A time limit for asyncio."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def within(limit_s: float, work: Awaitable[T]) -> T:
    """As `asyncio.wait_for`, which before Python 3.12 loses a cancel that comes as `work` ends."""
    task = asyncio.ensure_future(work)
    try:
        if not (await asyncio.wait([task], timeout=limit_s))[0]:
            raise asyncio.TimeoutError
        return task.result()
    finally:
        task.cancel()
