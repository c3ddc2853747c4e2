"""What is worked out once for all pages."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
MIN_LIFE_S, MAX_LIFE_S = 0.25, 1.0
CPU_SHARE = 0.1
MAX_KEPT_S = 5.0


@dataclass(frozen=True)
class _Kept:
    value: Any
    made_s: float
    cost_s: float


class Shared:
    """With a large fleet a value is renewed less often, so that it takes no more than a share of
    the thread on which operators drive."""

    def __init__(self, steady_s: Callable[[], float]) -> None:
        self._steady_s = steady_s
        self._kept: dict[Hashable, _Kept] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        now_s = self._steady_s()
        life_s = max(MIN_LIFE_S, sum(each.cost_s for each in self._kept.values()) / CPU_SHARE)
        if key not in self._kept or now_s - self._kept[key].made_s >= min(life_s, MAX_LIFE_S):
            self._kept = {
                k: old for k, old in self._kept.items() if now_s - old.made_s < MAX_KEPT_S
            }
            self._kept[key] = _Kept(make(), now_s, self._steady_s() - now_s)
        value: T = self._kept[key].value
        return value
