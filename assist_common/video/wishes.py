"""What all who look at one camera want of it."""

from assist_common.records import Look

LAPSE_S = 1.5
MAX_VIEWERS = 256


class Wishes:
    def __init__(self) -> None:
        self.key = False  # Wanted. Whoever sees to it clears this.
        self._looks: dict[str, tuple[Look, float]] = {}

    def hear(self, look: Look, now_s: float) -> None:
        if look.viewer in self._looks or len(self._looks) < MAX_VIEWERS:
            self._looks[look.viewer] = look, now_s
            self.key = self.key or look.key

    def merged(self, now_s: float) -> Look | None:
        """The level of the slowest person, in a codec that everybody has. None if nobody looks."""
        self._looks = {k: each for k, each in self._looks.items() if now_s - each[1] < LAPSE_S}
        looks = [look for look, _ in self._looks.values()]
        if not looks:
            return None
        people = [look for look in looks if not look.recording]
        return Look(
            level=min(look.level for look in people or looks),
            h264=all(look.h264 for look in looks),
            recording=not people,
        )

    @property
    def recorded(self) -> bool:
        return any(look.recording for look, _ in self._looks.values())
