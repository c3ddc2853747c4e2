"""The default policy. docs/policies.md has its equations."""

from dataclasses import dataclass
from typing import Annotated

from assist_common.settings import Range, Share
from assist_selector.policies.adaptive.first.policy import FirstAdaptive
from assist_selector.policies.adaptive.policy import Adaptive
from assist_selector.policies.base import Policy

REVISION = 2  # A change to any number that the policy gives makes a new one.


@dataclass(frozen=True, kw_only=True)
class AdaptiveSettings:
    exploration: Share = 0.01  # The share of the chances that is spread evenly.
    revision: Annotated[int, Range(1, REVISION)] = REVISION


def make_adaptive(settings: AdaptiveSettings) -> Policy:
    return (FirstAdaptive if settings.revision == 1 else Adaptive)(settings.exploration)
