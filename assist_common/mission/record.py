"""The `record` section."""

from dataclasses import dataclass
from typing import Annotated, Literal

from assist_common.settings import Range


@dataclass(frozen=True, kw_only=True)
class RecordSettings:
    bag: bool = True
    camera: bool = True
    episodes: bool = True
    raw_physiology: bool = False
    # None is `always` in a run, and `requests` in a service.
    video: Literal["raw", "always", "requests"] | None = None
    video_fps: Annotated[float, Range(0.01, 10)] = 1.0
    video_margin_s: Annotated[float, Range(0, 120)] = 10.0  # Kept before and after a request.
    rotate_s: Annotated[float, Range(1, 86_400)] = 3600.0  # This and the next two are a service's.
    keep_days: Annotated[float, Range(0.0001, 36_500)] = 14.0
    keep_physiology_days: Annotated[float, Range(0.0001, 36_500)] = 30.0
    keep_journal_days: Annotated[float, Range(0.0001, 36_500)] | None = None
    max_disk_gb: Annotated[float, Range(0.01, 1e6)] = 10.0
