"""What physiology costs: long recordings, and the bridge's node with 20 operators on LSL.

Run on a quiet machine: ./assist setup --exec python benchmarks/physio_cost.py
"""

import itertools
import math
import multiprocessing
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from assist_common import topics
from assist_common.optional import require
from live_bench import cpu_s, resident_mb, rig
from offline import ASSIST, timed
from physio import ROOT, simulated_beats

OPERATORS, RATE_HZ, DAY_S, MEASURED_S = 20, 128, 86_400, 30
LOCAL_LSL = """[multicast]
ResolveScope = machine
[ports]
IPv6 = disable
PortRange = 128
[log]
level = -2
"""


def write_e4(folder: Path, days: int, rng: np.random.Generator) -> Path:
    folder.mkdir()
    rr_s = simulated_beats(rng, 2 * days * DAY_S) / 1000
    rr_s = rr_s[rr_s.cumsum() < days * DAY_S]
    start = "1700000000.000000"
    beats = map("{:.6f},{:.6f}\n".format, rr_s.cumsum(), rr_s)
    with (folder / "IBI.csv").open("w") as file:
        file.writelines(itertools.chain([f"{start}, IBI\n"], beats))
    for name, rate_hz, mean, spread in (("EDA", 4, 2, 0.005), ("HR", 1, 70, 1)):
        hour = "".join(map("{:.6f}\n".format, rng.normal(mean, spread, 3600 * rate_hz)))
        with (folder / f"{name}.csv").open("w") as file:
            file.writelines([f"{start}\n{rate_hz}\n", *[hour] * 24 * days])
    return folder


def write_band(path: Path, days: int, rng: np.random.Generator) -> Path:
    stamps = np.datetime64("2024-01-01") + np.arange(5 * DAY_S) * np.timedelta64(200, "ms")
    day = "".join(map("{},{}\n".format, stamps.astype(str), rng.integers(495, 505, len(stamps))))
    with path.open("w") as file:
        file.write("Time,GSR (kOhms)\n")
        file.writelines(day.replace("-01T", f"-{n + 1:02}T") for n in range(days))
    return path


def measure(what: str, path: Path, *options: object) -> None:
    _, used_s, peak_mb = timed(ASSIST, ["physio", path, *map(str, options)], ROOT)
    print(f"{what}: {used_s:.1f} s of CPU, {peak_mb:.0f} MB", flush=True)


def recordings(folder: Path, rng: np.random.Generator) -> None:
    """Each with its report."""
    for days, target in ((1, "10 s"), (30, "1000 MB")):
        e4, band = (
            write_e4(folder / f"e4_{days}", days, rng),
            write_band(folder / "band.csv", days, rng),
        )
        for what, path in (("E4 folder", e4), ("dated CSV at 5 Hz", band)):
            measure(
                f"{days}-day {what} (target {target})", path, "--out", folder / f"{what} {days}"
            )


def stream() -> None:
    """Each operator's skin conductance, a sample at a time, and a beat a second."""
    lsl = require("pylsl", "this benchmark")
    skins, hearts = (
        [
            lsl.StreamOutlet(lsl.StreamInfo(f"{name}{n}", "", 1, rate, "float32", ""))
            for n in range(OPERATORS)
        ]
        for name, rate in (("gsr", RATE_HZ), ("rr", 0))
    )
    start_s = lsl.local_clock()
    for sample in range(600 * RATE_HZ):
        due_s = start_s + sample / RATE_HZ
        time.sleep(max(due_s - lsl.local_clock(), 0))
        for outlet in skins:
            outlet.push_sample([2 + 0.1 * math.sin(sample / 200)], due_s)
        for outlet in hearts if sample % RATE_HZ == 0 else ():
            outlet.push_sample([1000 + 20 * math.sin(sample)], due_s)


def live() -> None:
    mission = "rovers: [{id: rover_1, external: true}]\noperators:\n" + "".join(
        f"- {{id: p{n}, sources: [{{kind: lsl, stream: gsr{n}, signal: gsr, unit: uS}},"
        f" {{kind: lsl, stream: rr{n}, signal: rr, unit: ms}}]}}\n"
        for n in range(OPERATORS)
    )
    with rig() as ros:
        (ros.folder / "lsl.cfg").write_text(LOCAL_LSL)
        os.environ["LSLAPICFG"] = ros.environment["LSLAPICFG"] = str(ros.folder / "lsl.cfg")
        multiprocessing.get_context("spawn").Process(target=stream, daemon=True).start()
        heard = [ros.listen(topics.INDICATORS.of(f"p{n}")) for n in range(OPERATORS)]
        pid = ros.start_node("physio_bridge", mission).process.pid

        def complete() -> int:
            latest = [each[-1].indicators for each in heard if each]
            return sum(not any(i.missing or i.age_s > 5 for i in each) for each in latest)

        ros.wait_until(lambda: complete() == OPERATORS, "every indicator of every operator")
        start_s, used_s = time.monotonic(), cpu_s(pid)
        ros.wait_until(lambda: time.monotonic() > start_s + MEASURED_S)
        share = (cpu_s(pid) - used_s) / (time.monotonic() - start_s)
        print(
            f"physio_bridge, {OPERATORS} operators at {RATE_HZ} Hz over LSL (target 10% of a "
            f"core): {share:.1%}, {resident_mb(pid):.0f} MB; {complete()} have every indicator"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        recordings(Path(folder), np.random.default_rng(0))
    live()
