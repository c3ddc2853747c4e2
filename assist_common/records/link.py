"""The links to agents, and the video that crosses them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Link:
    rover: str = ""
    connected: bool = False
    round_trip_s: float = 0.0
    jitter_s: float = 0.0
    bits_per_s: float = 0.0
    address: str = ""
    duplicate: str = ""
    agent: str = ""
    since_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Links:
    stamp_s: float = 0.0
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Look:
    stamp_s: float = 0.0
    camera: int = 0
    viewer: str = ""
    level: int = 0
    h264: bool = False
    key: bool = False
    recording: bool = False
    seen: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Footage:
    stamp_s: float = 0.0
    stamped: bool = True
    serial: int = 0
    camera: int = 0
    stream: int = 0
    number: int = 0
    h264: bool = False
    key: bool = False
    past: bool = False
    width: int = 0
    height: int = 0
    data: bytes = b""


@dataclass(frozen=True, kw_only=True, slots=True)
class Trace:
    stamp_s: float = 0.0
    velocities: tuple[float, ...] = ()
    autonomy_velocities: tuple[float, ...] = ()
    scan_ages_s: tuple[float, ...] = ()
    scans: bytes = b""
