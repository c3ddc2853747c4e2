"""Shapes of the ground."""

import math

import numpy as np

from assist_sim.site.model import Grid


def noise(rng: np.random.Generator, samples: int, shortest: float, longest: float) -> Grid:
    """A tiling fractal field of unit deviation, with wavelengths, in samples, in the given band."""
    frequency = np.hypot(np.fft.fftfreq(samples)[:, None], np.fft.rfftfreq(samples))
    gain = np.exp(-((frequency * shortest) ** 2)) / (frequency**2 + longest**-2) ** 0.9
    gain[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(samples, samples))) * gain, (samples,) * 2)
    return np.asarray(field / field.std())


def crater(distance_m: Grid, radius_m: float) -> Grid:
    """A worn bowl with a raised rim. Its walls stay near 15 degrees, so a rover can leave it."""
    r = distance_m / radius_m
    bowl = -0.13 * np.cos(np.minimum(r, 1) * math.pi / 2) ** 2
    rim = 0.035 * np.exp(-(((r - 1) / 0.25) ** 2))
    return np.asarray(radius_m * (bowl + rim))


def smoothstep(values: Grid, start: float, end: float) -> Grid:
    """0 at `start` and 1 at `end`, level at both."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def slopes(heights: Grid, cell_m: float) -> Grid:
    """The steepest slope at each sample, in radians."""
    return np.asarray(np.arctan(np.hypot(*np.gradient(heights, cell_m))))
