"""Beats, heart rate, RMSSD and breathing on public annotated records, beside NeuroKit2.

    python benchmarks/physio_records.py MITDB [BIDMC]

MITDB holds the MIT-BIH Arrhythmia Database (100.dat, 100.hea, 100.atr, ...), and BIDMC the CSV
files of the BIDMC PPG and Respiration Dataset. Needs `pip install neurokit2 wfdb`.
"""

import argparse
import sys
import time
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_common.mission.units import BREATHING, ECG, HEART_RATE, PPG, RR
from assist_common.optional import require
from physio_bridge.heart import Heart
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import BREATHING_RATE, RMSSD, Floats, Track
from physio_bridge.summary import summarise
from physio_bridge.waves.intervals import intervals_of, peaks_of

TUNED = "101 106 108 109 112 114 115 116 118 119 122 124 201 203 205 207 208 209 215 220 223 230"
PACED = ("102", "104", "107", "217")
BEATS, NORMAL = list("NLRBAaJSVrFejnE/fQ?"), list("NLR")
MATCH_S = 0.15
Results = dict[str, dict[str, Any]]  # By measure, and by record.


def ours(signal: str, times_s: Floats, values: Floats) -> dict[str, float]:
    summary = summarise(Recording("", {signal: Track(signal, times_s, values)}))
    return {name: np.nan if value is None else value for name, value in summary.values.items()}


def live_errors(intervals: Track, true_s: Floats, normal: Floats) -> Floats:
    """Of the live RMSSD, each minute that has 15 true steps. NaN where it is withheld."""
    heart, errors = Heart(nan_is_lost_contact=False), []
    for end_s in range(60, int(true_s[-1]), 60):
        heart.push(intervals.between(end_s - 60, end_s))
        (found,) = (each for each in heart.read(end_s) if each.name == RMSSD)
        within = (true_s > end_s - 60) & (true_s <= end_s)
        marks = normal[within]
        if np.sum(marks[2:] & marks[1:-1] & marks[:-2]) >= 15:
            truth = figures(true_s[within], marks)[RMSSD]
            errors.append(np.nan if found.missing else found.value / truth - 1)
    return np.array(errors)


def figures(beats_s: Floats, normal: Floats | None = None) -> dict[str, float]:
    """From the possible intervals between two normal beats, and steps between two of those."""
    rr_ms = 1000 * np.diff(beats_s)
    good = rr_ms > 0 if normal is None else normal[1:] & normal[:-1] & (rr_ms <= 2500)
    steps_ms = np.diff(rr_ms)[good[1:] & good[:-1]]
    return {HEART_RATE: 60_000 / rr_ms[good].mean(), RMSSD: np.sqrt(np.mean(steps_ms**2))}


def matched(times_s: Floats, others_s: Floats) -> int:
    """How many of the first are the nearest to one of the second, within 150 ms."""
    after = np.searchsorted(times_s, others_s).clip(1, len(times_s) - 1)
    nearest = after - (others_s - times_s[after - 1] < times_s[after] - others_s)
    return len(set(nearest[np.abs(times_s[nearest] - others_s) < MATCH_S]))


def ecg_record(path: Path, results: Results) -> set[str]:
    """Returns its groups. Clean is sinus, marked noisy under 5% of the time, and 95% normal."""
    wfdb, nk = require("wfdb", "this benchmark"), require("neurokit2", "this benchmark")
    record, marks = wfdb.rdrecord(str(path), channels=[0]), wfdb.rdann(str(path), "atr")
    values, rate_hz, kinds = record.p_signal[:, 0], record.fs, np.array(marks.symbol)
    times_s, beat = np.arange(len(values)) / rate_hz, np.isin(kinds, BEATS)
    true_s, normal = marks.sample[beat] / rate_hz, np.isin(kinds[beat], NORMAL)
    truth, row = figures(true_s, normal), {"beats": len(true_s)}
    screened = ours(RR, true_s[1:], 1000 * np.diff(true_s))
    row["screen"] = screened[RMSSD] / truth[RMSSD] - 1
    row["live"] = live_errors(intervals_of(Track(ECG, times_s, values))[0], true_s, normal)
    start_s = time.process_time()
    found = {"ours": ours(ECG, times_s, values)}
    row["ours s"], start_s = time.process_time() - start_s, time.process_time()
    cleaned = nk.ecg_clean(values, sampling_rate=rate_hz)
    theirs = nk.ecg_peaks(cleaned, sampling_rate=rate_hz)[1]["ECG_R_Peaks"]
    row["NeuroKit2 s"] = time.process_time() - start_s  # Its beats alone, against all of ours.
    found["NeuroKit2"] = figures(nk.signal_fixpeaks(theirs, rate_hz, method="Kubios")[1] / rate_hz)
    own_s = np.concatenate([p.times_s[p.clean] for p, _ in peaks_of(Track(ECG, times_s, values))])
    for who, beats_s in (("ours", own_s), ("NeuroKit2", theirs / rate_hz)):
        row |= {f"{who} found": len(beats_s), f"{who} right": matched(beats_s, true_s)}
        row |= {f"{who} {name}": found[who][name] / truth[name] - 1 for name in truth}
    for name, value in row.items():
        results[name][path.name] = value
    spans = np.diff(marks.sample[kinds == "~"], append=len(values))
    noisy = spans[(marks.subtype[kinds == "~"] & 1) > 0].sum() / len(values)
    irregular = any(note.startswith(("(AFIB", "(AFL")) for note in marks.aux_note)
    if irregular:  # Fibrillation has no normal rhythm whose RMSSD could be recovered.
        return {"all"}
    return {"all", "sinus", "clean"} if noisy < 0.05 and normal.mean() >= 0.95 else {"all", "sinus"}


def pulse_record(path: Path, results: Results) -> None:
    """The truth is the bedside monitor's rate from ECG, and the first annotator's breaths."""
    nk, stem = require("neurokit2", "this benchmark"), str(path).removesuffix("Signals.csv")
    waves, numerics, marks = (
        pd.read_csv(f"{stem}{part}.csv", skipinitialspace=True)
        for part in ("Signals", "Numerics", "Breaths")
    )
    times_s, name = np.arange(len(waves)) / 125, path.name.split("_")[1]
    pulse, breaths = waves["PLETH"].to_numpy(), marks.filter(like="ann1").iloc[:, 0]
    true_bpm, true_breaths = numerics["HR"].mean(), 60 * 125 / breaths.diff().mean()
    peaks = nk.ppg_findpeaks(nk.ppg_clean(pulse, 125), 125)["PPG_Peaks"]
    results["ours pulse"][name] = ours(PPG, times_s, pulse)[HEART_RATE] / true_bpm - 1
    results["NeuroKit2 pulse"][name] = figures(peaks / 125)[HEART_RATE] / true_bpm - 1
    rate = ours(BREATHING, times_s, waves["RESP"].to_numpy())[BREATHING_RATE]
    results["ours breathing"][name] = rate / true_breaths - 1


def show(label: str, errors: dict[str, float], names: list[str], target: float) -> None:
    """Of the records that give a figure."""
    sizes = np.abs([errors[name] for name in names])
    print(
        f"  {label}: median {np.nanmedian(sizes):.2%}, worst "
        f"{errors[names[np.nanargmax(sizes)]]:+.1%} ({names[np.nanargmax(sizes)]}); within "
        f"{target:.0%}: {np.sum(sizes <= target)} of {len(names)}; "
        f"no figure: {np.isnan(sizes).sum()}"
    )


def show_ecg(label: str, results: Results, names: list[str]) -> None:
    def total(measure: str) -> float:
        return sum(results[measure][name] for name in names)

    print(f"{label}: {' '.join(names)}")
    show("RMSSD from the annotated times, through the screen", results["screen"], names, 0.05)
    live = np.concatenate([results["live"][name] for name in names])
    given = live[~np.isnan(live)]
    print(
        f"  live RMSSD from ECG: {1 - len(given) / len(live):.0%} of {len(live)} minutes withheld; "
        f"median {np.median(np.abs(given)):.1%}, from {given.min():+.0%} to {given.max():+.0%}; "
        f"within 25%: {np.mean(np.abs(given) <= 0.25):.1%}"
    )
    for who in ("ours", "NeuroKit2"):
        right = total(f"{who} right")
        print(
            f"  {who}: sensitivity {right / total('beats'):.2%}, precision "
            f"{right / total(f'{who} found'):.2%}, {total(f'{who} s'):.1f} s of CPU"
        )
        show(f"{who}, heart rate", results[f"{who} {HEART_RATE}"], names, 0.01)
        show(f"{who}, RMSSD", results[f"{who} {RMSSD}"], names, 0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mitdb", type=Path)
    parser.add_argument("bidmc", type=Path, nargs="?")
    args, results = parser.parse_args(), defaultdict(dict)
    warnings.simplefilter("ignore")
    ours(ECG, np.arange(5000) / 250, np.zeros(5000))  # Imports are not timed.
    paths = [p.with_suffix("") for p in sorted(args.mitdb.glob("*.atr")) if p.stem not in PACED]
    groups = {path.name: ecg_record(path, results) for path in paths}
    for label, tuned in (("Tuned on", {True}), ("Held out", {False}), ("Both", {True, False})):
        for group in ("clean", "sinus", "all"):
            names = [name for name in groups if (name in TUNED) in tuned and group in groups[name]]
            show_ecg(f"{label}, {group}", results, names)
    if args.bidmc is None:
        return
    for path in sorted(args.bidmc.glob("bidmc_*_Signals.csv")):
        pulse_record(path, results)
    for label, odd in (("Tuned on", 1), ("Held out", 0)):
        names = [name for name in results["ours pulse"] if int(name) % 2 == odd]
        print(f"{label}, BIDMC: {' '.join(names)}")
        for measure, target in (
            ("ours pulse", 0.03),
            ("NeuroKit2 pulse", 0.03),
            ("ours breathing", 0.1),
        ):
            show(measure, results[measure], names, target)


if __name__ == "__main__":
    main()
