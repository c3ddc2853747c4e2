"""Paths that operators draw, and the places that the fleet remembers."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True, slots=True)
class DrawnPath:
    points: tuple[float, ...] = ()
    backwards: tuple[bool, ...] = ()
    heading: tuple[float, ...] = ()
    origin: tuple[float, ...] = ()
    odometry: tuple[float, ...] = ()
    token: str = ""
    echo_s: float = 0.0
    picture_age_s: float = 0.0
    hand_back: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class PathReport:
    stamp_s: float = 0.0
    rover: str = ""
    request_id: str = ""
    operator: str = ""
    lease_id: int = 0
    number: int = 0
    state: str = ""
    code: str = ""
    reason: str = ""
    position: tuple[float, ...] = ()
    done_m: float = 0.0
    length_m: float = 0.0
    path: DrawnPath = field(default_factory=DrawnPath)


@dataclass(frozen=True, kw_only=True, slots=True)
class Spot:
    id: int = 0
    site: str = ""
    frame: str = ""
    kind: str = ""
    centre: tuple[float, ...] = ()
    radius_m: float = 0.0
    strength: float = 0.0
    text: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Spots:
    stamp_s: float = 0.0
    spots: tuple[Spot, ...] = ()
