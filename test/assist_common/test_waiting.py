import asyncio
from types import SimpleNamespace

import pytest

from assist_common.link.socket_line import SocketLine
from assist_common.waiting import within


def test_work_gives_its_result_or_is_cancelled_at_the_limit():
    async def main():
        assert await within(5, asyncio.sleep(0, "done")) == "done"
        endless = asyncio.Future()
        with pytest.raises(asyncio.TimeoutError):
            await within(0.01, endless)
        assert endless.cancelled()

    asyncio.run(main())


@pytest.mark.parametrize("turns", range(8))
def test_a_task_that_is_cancelled_while_its_line_closes_does_not_go_on(turns):
    """An agent's would dial for video again, and for ever put its successor's line out."""

    async def carry():
        socket = SimpleNamespace(close=lambda message: asyncio.sleep(0))
        await SocketLine(socket, 1.0).part("the link is down")
        await asyncio.sleep(0.2)

    async def main():
        task = asyncio.create_task(carry())
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return task

    assert asyncio.run(main()).cancelled()
