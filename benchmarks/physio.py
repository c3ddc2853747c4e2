"""Accuracy of the heart's indicators beside NeuroKit2. Needs `pip install neurokit2`."""

import sys
import warnings
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from assist_common.mission.units import HEART_RATE, RR  # noqa: E402
from assist_common.optional import require  # noqa: E402
from physio_bridge.recordings.model import Recording  # noqa: E402
from physio_bridge.signals import RMSSD, SDNN, Floats, Track, beat_times_s  # noqa: E402
from physio_bridge.summary import summarise  # noqa: E402

REAL_BEATS = ROOT.parent / "shared" / "data" / "polar_hrm" / "rest_rri.txt"
PEOPLE = 100


def simulated_beats(rng: np.random.Generator, count: int) -> Floats:
    """45 to 130 bpm, with breathing, a 10 s wave and noise."""
    mean_ms, depth = 60_000 / rng.uniform(45, 130), rng.uniform(0.005, 0.07)
    times_s = np.arange(count) * mean_ms / 1000
    breath = np.sin(2 * np.pi * rng.uniform(0.15, 0.33) * times_s)
    slow = 0.7 * np.sin(2 * np.pi * 0.1 * times_s + 1)
    return np.round(mean_ms * (1 + depth * (breath + slow + 0.4 * rng.normal(size=count))))


def corrupt(rr_ms: Floats, missed: float, extra: float, rng: np.random.Generator) -> Floats:
    """Drop a share of the peaks, and add others anywhere between two."""
    peaks, count = np.append(0, rr_ms.cumsum()), len(rr_ms)
    cut = rng.choice(count, round(extra * count), replace=False)
    added = np.round(peaks[cut] + rng.uniform(0.02, 0.98, len(cut)) * rr_ms[cut])
    kept = np.delete(peaks, rng.choice(count, round(missed * count), replace=False))
    return np.diff(np.sort(np.append(kept, added)))


def ours(rr_ms: Floats) -> Floats:
    values = summarise(Recording("", {RR: Track(RR, beat_times_s(rr_ms), rr_ms)})).values
    return np.array([values[HEART_RATE], values[RMSSD], values[SDNN]])


def neurokit(rr_ms: Floats, fix: bool = False) -> Floats:
    nk = require("neurokit2", "this benchmark")
    peaks = np.append(0, rr_ms.cumsum()).astype(int)
    if fix:
        peaks = nk.signal_fixpeaks(peaks, sampling_rate=1000, method="Kubios")[1]
    row = nk.hrv_time(peaks, sampling_rate=1000).iloc[0]
    return np.array([60_000 / row["HRV_MeanNN"], row["HRV_RMSSD"], row["HRV_SDNN"]])


def accuracy(label: str, series: list[Floats], rng: np.random.Generator) -> None:
    clean = np.array([neurokit(rr_ms) for rr_ms in series])
    worst = np.abs(np.array([ours(rr_ms) for rr_ms in series]) / clean - 1).max(axis=0)
    print(f"{label}\n  clean, worst difference from NeuroKit2 (target 1%):", end=" ")
    print("heart rate {:.2%}, RMSSD {:.2%}, SDNN {:.2%}".format(*worst))
    for name, shares in {"missed": (0.05, 0), "extra": (0, 0.05), "both": (0.025, 0.025)}.items():
        bad = [corrupt(rr_ms, *shares, rng) for rr_ms in series]
        found = np.array([(ours(rr_ms)[1], neurokit(rr_ms, fix=True)[1]) for rr_ms in bad])
        errors = np.abs(found / clean[:, 1:2] - 1)
        median, most = np.median(errors, axis=0), errors.max(axis=0)
        print(
            f"  5% {name}, RMSSD error (target 10%): median {median[0]:.1%}, worst {most[0]:.1%},"
            f" {np.sum(errors[:, 0] > 0.1)} of {len(bad)} past the target;"
            f" NeuroKit2 with signal_fixpeaks {median[1]:.1%}, {most[1]:.1%}"
        )


def main() -> None:
    rng = np.random.default_rng(0)
    warnings.simplefilter("ignore")
    series = [simulated_beats(rng, 600) for _ in range(PEOPLE)]
    accuracy(f"{PEOPLE} simulated people, 600 beats each", series, rng)
    if REAL_BEATS.exists():
        accuracy("One real person at rest, 20 corruptions", [np.loadtxt(REAL_BEATS)] * 20, rng)
    else:
        print(f"No real beats: {REAL_BEATS} is absent")


if __name__ == "__main__":
    main()
