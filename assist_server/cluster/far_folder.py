"""The service's registry of robots, as a gateway on another machine asks it."""

from dataclasses import dataclass
from typing import TypeVar

from assist_common.link.codec import decode, encode
from assist_common.link.wire import Denial, Trade
from assist_server.cluster.passage import ASK_SUBJECT
from assist_server.cluster.trunk import Trunk
from assist_server.gateway.registry import Admissions, News, Registry, Traded

T = TypeVar("T")
_NO_ANSWER = "the service does not answer its gateway"


@dataclass(frozen=True)
class _Told:
    fault: str = ""


class FarFolder:
    def __init__(self, trunk: Trunk) -> None:
        self._trunk = trunk

    async def admissions(self, known: Admissions) -> Admissions:
        return await self._ask(known, Admissions(version=known.version, fault=_NO_ANSWER))

    async def trade(self, trade: Trade) -> Traded:
        return await self._ask(trade, Traded(denial=Denial.LATER, reason=_NO_ANSWER))

    async def tell(self, news: News) -> str:
        return (await self._ask(news, _Told(_NO_ANSWER))).fault

    async def _ask(self, question: object, unanswered: T) -> T:
        data = await self._trunk.ask(f"{ASK_SUBJECT}.{type(question).__name__}", encode(question))
        return unanswered if data is None else decode(type(unanswered), data)


async def answer(registry: Registry, subject: str, data: bytes) -> bytes:
    kind = subject.rpartition(".")[2]
    if kind == Admissions.__name__:
        return encode(await registry.admissions(decode(Admissions, data)))
    if kind == Trade.__name__:
        return encode(await registry.trade(decode(Trade, data)))
    return encode(_Told(await registry.tell(decode(News, data))))
