"""Find the beats in a stretch of ECG or pulse wave, and judge whether they are beats at all.

Both detectors are Elgendi's (2013): a beat is where the energy in a band, averaged over the width
of a peak, stands above its average over the length of a beat. The quality index follows Orphanidou
and others (2015): beats look like their neighbours, and the peaks of noise do not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assist_common.mission.units import ECG, PPG
from physio_bridge.signals import Floats
from physio_bridge.waves.stretches import Places, Stretch

Flags = NDArray[np.bool_]

LEAST_HZ = {ECG: 50.0, PPG: 15.0}
ENOUGH_HZ = {ECG: 160.0, PPG: 60.0}
NEIGHBOURS = 9  # The beats over which quality is judged.
ECG_ALIKE, PPG_ALIKE = 0.8, 0.9  # The correlation that most beats must have with a neighbour.
ECG_ODD, PPG_ODD = 0.7, 0.8  # And that each must have.
CONTRAST = 8.0  # Of a QRS complex's energy, to that beside it.
SHARPNESS = 0.3  # Of its energy at 8 to 20 Hz, to that at 3 to 35 Hz.
MOST_TURNS = 10  # Of a pulse wave in 0.8 s.
UNEVEN = 0.2


@dataclass(frozen=True)
class Peaks:
    times_s: Floats
    clean: Flags  # The wave around it is good enough to tell beats from noise.
    usual: Flags  # It has the shape of its neighbours.


def find_peaks(signal: str, stretch: Stretch) -> Peaks:
    return _in_ecg(stretch) if signal == ECG else _in_pulse(stretch)


def _in_ecg(stretch: Stretch) -> Peaks:
    energy = stretch.band(8, 20) ** 2
    places, peak = _bursts(stretch, energy, 0.097, 0.611, 0.08, 0.25)
    wave = stretch.band(3, 35)
    around = _around(wave, places, stretch.samples(0.08), stretch.samples(0.08))
    if around.max(axis=1).sum() < -0.8 * around.min(axis=1).sum():  # The leads point down.
        wave, around = -wave, -around
    tops = places + around.argmax(axis=1) - stretch.samples(0.08)
    shapes = _around(wave, tops, stretch.samples(0.15), stretch.samples(0.15))
    alike = _likeness(shapes)
    # Hum repeats itself too, but is never quiet between its peaks; and movement is too slow.
    beside = _around(peak, places, stretch.samples(0.3), stretch.samples(0.3))
    quiet = np.sort(beside[:, :: stretch.samples(0.03)], axis=1)[:, 3]
    clean = _mostly(alike > ECG_ALIKE) & _mostly(peak[places] > CONTRAST * quiet) & _even(tops)
    clean &= _mostly(peak[places] > SHARPNESS * np.mean(shapes**2, axis=1))
    return Peaks(_times_s(stretch, wave, tops), clean, alike > ECG_ODD)


def _in_pulse(stretch: Stretch) -> Peaks:
    wave = stretch.band(0.5, 8)
    slope = np.gradient(wave)
    if np.sum(np.tanh(slope / (2 * slope.std() + 1e-300)) ** 3) < 0:  # Light falls as blood rises.
        wave, slope = -wave, -slope
    rising = np.maximum(slope, 0) ** 2
    places, _ = _bursts(stretch, rising, 0.111, 0.667, 0.2, 0.3)
    reach = stretch.samples(0.08)
    steepest = places + _around(slope, places, reach, reach).argmax(axis=1) - reach
    shapes = _around(slope, steepest, stretch.samples(0.3), stretch.samples(0.5))
    alike, turns = _likeness(shapes), np.diff(shapes > 0, axis=1).sum(axis=1)
    clean = _mostly(alike > PPG_ALIKE) & _mostly(turns <= MOST_TURNS) & _even(steepest)
    return Peaks(_times_s(stretch, slope, steepest), clean, alike > PPG_ODD)


def _bursts(
    stretch: Stretch, energy: Floats, peak_s: float, beat_s: float, offset: float, apart_s: float
) -> tuple[Places, Floats]:
    """The middle of each burst of energy, and the energy averaged over a peak's width."""
    from scipy import ndimage, signal

    peak, beat, level = (
        ndimage.uniform_filter1d(energy, stretch.samples(width_s) | 1)
        for width_s in (peak_s, beat_s, 5.0)
    )
    floor = 1e-9 * energy.mean()  # What rounding leaves of a flat line.
    above = peak > beat + offset * level + floor
    wide = ndimage.minimum_filter1d(above, stretch.samples(0.8 * peak_s))
    places = signal.find_peaks(peak * wide, distance=stretch.samples(apart_s))[0]
    heights = peak[places]
    echo = np.zeros(len(places), dtype=bool)  # A T wave, or the pulse's second wave.
    echo[1:] = (np.diff(places) < stretch.samples(0.4)) & (heights[1:] < 0.3 * heights[:-1])
    return places[~echo], peak


def _around(values: Floats, places: Places, before: int, after: int) -> Floats:
    return np.take(values, places[:, None] + np.arange(-before, after + 1), mode="clip")


def _likeness(shapes: Floats) -> Floats:
    """Each row's best correlation with the three on either side. Kinds of beat may alternate."""
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-300
    best = np.zeros(len(shapes))
    for lag in (1, 2, 3):
        products = np.einsum("ij,ij->i", shapes[lag:], shapes[:-lag])
        best[lag:] = np.maximum(best[lag:], products)
        best[:-lag] = np.maximum(best[:-lag], products)
    return best


def _even(places: Places) -> Flags:
    """Whether there is a rhythm: intervals are like one of the three before."""
    lengths = np.diff(places, prepend=0)
    changes = np.min([np.abs(lengths - np.roll(lengths, lag)) for lag in (1, 2, 3)], axis=0)
    return _mostly(changes < UNEVEN * lengths)


def _mostly(passed: Flags) -> Flags:
    """Whether most of the beats around each have passed a test."""
    from scipy.ndimage import uniform_filter1d

    if len(passed) < 3:
        return np.zeros(len(passed), dtype=bool)
    return np.asarray(uniform_filter1d(passed.astype(float), NEIGHBOURS, mode="reflect") > 0.5)


def _times_s(stretch: Stretch, values: Floats, tops: Places) -> Floats:
    """Between samples, at the top of the parabola through three."""
    left, middle, right = _around(values, tops, 1, 1).T
    shifts = np.clip((right - left) / np.maximum(4 * middle - 2 * (left + right), 1e-300), -1, 1)
    return np.asarray(stretch.start_s + (tops + shifts) / stretch.rate_hz)
