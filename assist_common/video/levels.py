"""The qualities in which a camera is sent. Each takes about twice the band of the one before."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    size_px: int  # Of the longer side. A smaller picture is not enlarged.
    bits_per_s: int  # The most that H.264 takes.
    fps: int
    jpeg_quality: int


LEVELS = (
    Level(240, 50_000, 10, 40),
    Level(320, 100_000, 15, 50),
    Level(480, 200_000, 15, 55),
    Level(640, 350_000, 15, 65),
    Level(960, 600_000, 15, 70),
    Level(1280, 930_000, 15, 75),
    Level(1280, 1_860_000, 30, 75),
)
BEST = len(LEVELS) - 1
BEST_REMOTE = BEST - 1  # A robot may pay for its data, so it stays within 1 Mbit/s.
INSET = 1
RECORDED = 3
