"""The default policy. docs/adaptive.md has its equations."""

from dataclasses import dataclass

from assist_common.settings import Share

REVISION = 3  # A change to any number that the policy gives makes a new one.


@dataclass(frozen=True, kw_only=True)
class AdaptiveSettings:
    exploration: Share = 0.01  # The share of the chances that is spread evenly.
