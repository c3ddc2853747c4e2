"""Made-up waves with known beats, and an XDF file of them."""

import struct

import numpy as np


def beat_times(seconds, bpm=72, seed=0):
    count = int(seconds * bpm / 55) + 2
    sway = 0.04 * np.sin(1.3 * np.arange(count)) + 0.01 * np.random.default_rng(seed).normal(
        size=count
    )
    times_s = np.cumsum(60 / bpm * (1 + sway))
    return times_s[times_s < seconds]


def wave(signal, beats_s, seconds, rate_hz, seed=0):
    """Bumps for the P, R, S and T waves, or for a pulse and its echo; with wander and noise."""
    bumps = {
        "ecg": ((-0.16, 0.12, 0.025), (0, 1, 0.011), (0.03, -0.25, 0.01), (0.22, 0.3, 0.045)),
        "ppg": ((0, 1, 0.055), (0.1, 0.65, 0.08), (0.28, 0.35, 0.1)),
    }[signal]
    times_s = np.arange(int(seconds * rate_hz)) / rate_hz
    values = 0.3 * np.sin(1.5 * times_s) + 0.01 * np.random.default_rng(seed).normal(
        size=len(times_s)
    )
    for beat_s in beats_s:
        near = slice(*np.searchsorted(times_s, (beat_s - 0.4, beat_s + 0.8)))
        for delay_s, height, width_s in bumps:
            values[near] += height * np.exp(
                -0.5 * ((times_s[near] - beat_s - delay_s) / width_s) ** 2
            )
    return times_s, values


def write_xdf(path, streams):
    """Each stream is its name, the label and unit of its one channel, its stamps and its values."""

    def sized(content):
        return b"\x04" + struct.pack("<I", len(content)) + content

    chunks = [(1, b"<info><version>1.0</version></info>")]
    for number, (name, label, unit, times_s, values) in enumerate(streams, start=1):
        text, key = isinstance(values[0], str), struct.pack("<I", number)
        header = (
            f"<info><name>{name}</name><type/><channel_count>1</channel_count><nominal_srate>0"
            f"</nominal_srate><channel_format>{'string' if text else 'double64'}</channel_format>"
            f"<desc><channels><channel><label>{label}</label><unit>{unit}</unit></channel>"
            "</channels></desc></info>"
        )
        samples = b"".join(
            struct.pack("<Bd", 8, time_s) + (sized(v.encode()) if text else struct.pack("<d", v))
            for time_s, v in zip(times_s, values, strict=True)
        )
        chunks += [(2, key + header.encode()), (4, key + struct.pack("<dd", times_s[0], 0))]
        chunks.append((3, key + b"\x04" + struct.pack("<I", len(values)) + samples))
    path.write_bytes(
        b"XDF:" + b"".join(sized(struct.pack("<H", tag) + body) for tag, body in chunks)
    )
